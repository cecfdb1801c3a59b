package load

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/load/internal/grid"
)

func isInspectArchive(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(member *zip.File) bool {
		return member.Name == "header.json" || member.Name == "_journal/start.json"
	})
}

// readInspectArchive reads an .eval file by its summaries, which spares the
// transcripts. A run that has not finished has only its journal and samples.
func (l *loader) readInspectArchive(content *grid.File) error {
	latest := map[string]*zip.File{} // a member that was written again replaces the earlier one
	for _, member := range content.Zip.File {
		latest[member.Name] = member
	}
	var failure error
	unpacked := uint64(0)
	read := func(member *zip.File) gjson.Result {
		if member == nil || failure != nil {
			return gjson.Result{}
		}
		if unpacked += member.UncompressedSize64; unpacked > grid.MaxArchive {
			failure = fmt.Errorf("what has to be read of it is past the limit of %s: finish the run, or split it", grid.Size(grid.MaxArchive))
			return gjson.Result{}
		}
		var json string
		json, failure = content.Member(member)
		return gjson.Parse(json)
	}
	top := read(cmp.Or(latest["header.json"], latest["_journal/start.json"])).Map()
	if reducerOf(top) != "mean" {
		top["reductions"] = read(latest["reductions.json"])
	}
	samples := read(latest["summaries.json"]).Array()
	for _, folder := range []string{"_journal/summaries/", "samples/"} {
		if len(samples) > 0 {
			break
		}
		for _, member := range content.Zip.File {
			if strings.HasPrefix(member.Name, folder) && strings.HasSuffix(member.Name, ".json") {
				samples = append(samples, read(member).Array()...)
			}
		}
	}
	if failure != nil {
		return failure
	}
	return l.readInspect(top, samples)
}

func reducerOf(top map[string]gjson.Result) string {
	if top["eval"].Get("config.epochs").Int() < 2 {
		return "mean"
	}
	return cmp.Or(top["eval"].Get("config.epochs_reducer.0").Str, "mean")
}

// An inspectSample is one item in one epoch.
type inspectSample struct {
	whole  gjson.Result
	id     gjson.Result
	epoch  int64
	target string
	scores map[string]gjson.Result
}

// inspectSamples sorts the samples by id, and keeps the last attempt at each
// epoch. It lists the scorers that gave a score too, in the log's order.
func inspectSamples(records []gjson.Result) (samples []inspectSample, scorers []string) {
	known := map[string]bool{}
	for _, record := range records {
		fields := record.Map()
		sample := inspectSample{record, fields["id"], fields["epoch"].Int(), fields["target"].String(), map[string]gjson.Result{}}
		for scorer, score := range fields["scores"].ForEach {
			eachPart(scorer.Str, score.Get("value"), func(name string, value gjson.Result) {
				if sample.scores[name] = value; isScored(value) && !known[name] {
					known[name], scorers = true, append(scorers, name)
				}
			})
		}
		samples = append(samples, sample)
	}
	order := func(a, b inspectSample) int {
		return cmp.Or(cmp.Compare(a.id.Num, b.id.Num), cmp.Compare(a.id.Str, b.id.Str), cmp.Compare(a.epoch, b.epoch))
	}
	slices.Reverse(samples)
	slices.SortStableFunc(samples, order)
	return slices.CompactFunc(samples, func(a, b inspectSample) bool { return order(a, b) == 0 }), scorers
}

// eachPart visits a value under its scorer's name, or its parts as scorer.part.
func eachPart(name string, value gjson.Result, visit func(name string, value gjson.Result)) {
	if !value.IsObject() {
		visit(name, value)
		return
	}
	for part, inner := range value.ForEach {
		eachPart(name+"."+part.Str, inner, visit)
	}
}

func isScored(value gjson.Result) bool {
	return value.Exists() && value.Type != gjson.Null && value.Raw != "NaN"
}

// inspectScore applies Inspect's own conversion of a value.
func inspectScore(m mapping, value gjson.Result) (float64, error) {
	switch value.Str {
	case "C":
		return 1, nil
	case "P":
		return 0.5, nil
	case "I", "N":
		return 0, nil
	}
	return m.score(grid.Unquote(value.Raw))
}

// readInspect reads a log of Inspect AI: one model on one task.
func (l *loader) readInspect(top map[string]gjson.Result, records []gjson.Result) error {
	if version := top["version"]; version.Exists() && version.Int() < 2 {
		return errors.New("it is version 1 of Inspect's log layout, which is too old: rewrite it with inspect log convert")
	}
	status := cmp.Or(top["status"].Str, "started")
	samples, scorers := inspectSamples(records)
	if len(scorers) == 0 {
		reason := fmt.Errorf("this Inspect log (status %s) holds no scores: score it with inspect score, or run it again with its samples logged", quote(status))
		if !l.file.found {
			return reason
		}
		l.warn("unscored_log", "Logs without scores were skipped, first %s.", l.file.name)
		return l.passOver(reason)
	}
	if status != "success" {
		l.warn("unfinished_run", "%s has the status %s, so its run may be incomplete.", l.file.name, quote(status))
	}
	if k := slices.Index(scorers, top["results"].Get("scores.0.scorer").Str); k > 0 {
		scorers = slices.Concat(scorers[k:k+1], scorers[:k], scorers[k+1:])
	}
	task := l.inspectTask(top["eval"], samples)
	scorer, err := l.choose("--score", task, scorers, l.options.Score)
	if err != nil {
		return err
	}
	l.say("Inspect scorer %s%s", quote(scorer), otherwise("--score", scorers, scorer))
	if samples, err = l.reduceEpochs(top, samples, scorer); err != nil {
		return err
	}
	c := l.newColumn(l.inspectIdentity(top))
	if err := l.addInspectSamples(c, task, scorer, samples); err != nil {
		return err
	}
	if status != "success" { // it never reached some of its items
		for _, id := range top["eval"].Get("dataset.sample_ids").Array() {
			l.find(task, id.String())
		}
	}
	l.prefixed = l.prefixed || l.scopes.labels.len() > 1
	return nil
}

// inspectTask returns the scope of a log's ids. Tasks that put the same samples
// in different ways share one, so that they are compared and not added up.
func (l *loader) inspectTask(eval gjson.Result, samples []inspectSample) string {
	task := eval.Get("task").Str
	task = strings.Clone(task[strings.LastIndexByte(task, '/')+1:])
	dataset, question := eval.Get("dataset.name").Str+eval.Get("dataset.location").Str, samples[0].whole.Get("input").String()
	if dataset == "" || question == "" {
		return task
	}
	parts := []string{dataset, question}
	for _, sample := range samples {
		if sample.epoch == samples[0].epoch {
			parts = append(parts, sample.id.String(), sample.target)
		}
	}
	sum := checksum(parts...)
	l.taskOf[sum] = cmp.Or(l.taskOf[sum], task)
	return l.taskOf[sum]
}

func (l *loader) inspectIdentity(top map[string]gjson.Result) identity {
	eval := top["eval"].Map()
	settings := func(object gjson.Result) string {
		var pairs []string
		for key, value := range object.ForEach {
			pairs = append(pairs, key.Str+"="+value.String())
		}
		return shortName(strings.Join(pairs, " "))
	}
	model := strings.Clone(cmp.Or(eval["model"].Str, l.file.label))
	traits := []string{
		strings.Clone(eval["task"].Str), settings(eval["task_args"]), strings.Clone(eval["solver"].Str),
		settings(eval["solver_args"]), settings(eval["model_generate_config"]), settings(eval["model_args"]),
	}
	return identity{name: model, family: model, traits: traits, run: strings.Join(traits[1:], "\x00"), label: l.file.label}
}

// reduceEpochs swaps the samples for Inspect's own merger of their epochs, where that is not the mean.
func (l *loader) reduceEpochs(top map[string]gjson.Result, samples []inspectSample, scorer string) ([]inspectSample, error) {
	reducer := reducerOf(top)
	if reducer == "mean" {
		return samples, nil
	}
	reduced := map[string]gjson.Result{}
	for _, reduction := range top["reductions"].Array() {
		if cmp.Or(reduction.Get("reducer").Str, reducer) != reducer {
			continue
		}
		by := reduction.Get("scorer").Str
		for _, sample := range reduction.Get("samples").Array() {
			eachPart(by, sample.Get("value"), func(name string, value gjson.Result) {
				if name == scorer {
					reduced[sample.Get("sample_id").String()] = value
				}
			})
		}
	}
	if len(reduced) == 0 {
		return nil, fmt.Errorf("its epochs are merged by %s, and it lacks the merged scores: finish the run, or score it with inspect score", quote(reducer))
	}
	samples = slices.CompactFunc(samples, func(a, b inspectSample) bool { return a.id.Raw == b.id.Raw })
	for i, sample := range samples {
		samples[i].scores = map[string]gjson.Result{scorer: reduced[sample.id.String()]}
	}
	l.say("Epochs merged by %s, as in the log", quote(reducer))
	return samples, nil
}

// addInspectSamples averages each item's scored epochs, as Inspect does. An item with none is missing.
func (l *loader) addInspectSamples(c *column, task, scorer string, samples []inspectSample) error {
	m := l.mapping(false)
	for len(samples) > 0 {
		id := samples[0].id.String()
		item := l.find(task, id)
		if err := l.labelFromLog(item, task, samples[0].whole, "metadata"); err != nil {
			return err
		}
		if !l.confirm(item, samples[0].target) {
			l.warn("targets_differ", "The runs have different targets for item %s. Unless its choices were shuffled, they ask different questions.", quote(id))
		}
		scored, unscored := 0, 0
		for ; len(samples) > 0 && samples[0].id.String() == id; samples = samples[1:] {
			value := samples[0].scores[scorer]
			if !isScored(value) {
				unscored++
				continue
			}
			score, err := inspectScore(m, value)
			if err != nil {
				return fmt.Errorf("sample %s, scorer %s: %w", quote(id), quote(scorer), err)
			}
			l.add(c, item, score)
			scored++
		}
		if scored == 0 {
			l.add(c, item, missing)
		} else if unscored > 0 {
			l.warn("unscored_epochs", "Epochs that failed or have no score were left out of their item's mean, as Inspect does: "+
				"first %s of sample %s in %s.", text.Count(unscored, "epoch"), quote(id), l.file.name)
		}
		if err := l.check(); err != nil {
			return err
		}
	}
	return nil
}
