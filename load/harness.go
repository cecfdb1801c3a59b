package load

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/overfit/overfit/load/internal/grid"
)

var (
	errHarnessWriteOut = errors.New("it is the --write_out layout of lm-evaluation-harness 0.3, which is too old: " +
		"run version 0.4 or later with --log_samples")
	errHarnessTotals = errors.New("it holds only the totals of an lm-evaluation-harness run: " +
		"give the folder with its samples_*.jsonl files, which --log_samples writes")
)

var samplesName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^samples_(.+?)(?:_(\d{4}-\d\d-\d\dT[\d:.-]+))?$`)
})

// harnessResults is what the results file of a run adds to its samples.
type harnessResults struct {
	model   string
	figures map[string][]string // per task, its "metric,filter" keys in order
	losses  map[string]bool     // the "task metric" pairs for which lower is better
}

// resultsBeside reads a results file in the folder of the samples. It is a help, and may be absent.
func (l *loader) resultsBeside(name string) *harnessResults {
	path := filepath.Join(filepath.Dir(l.file.path), name)
	if known := l.results[path]; known != nil {
		return known
	}
	results := &harnessResults{figures: map[string][]string{}, losses: map[string]bool{}}
	if l.results[path] = results; l.file.path == "" || l.file.path == "-" {
		return results
	}
	for _, ending := range []string{"", ".gz", ".zst"} {
		_ = withFile(l.ctx, path+ending, func(content *grid.File) error {
			if content.JSON != nil {
				results.read(gjson.Parse(strings.Clone(content.JSON.First)))
			}
			return nil
		})
	}
	return results
}

func (h *harnessResults) read(file gjson.Result) {
	top := file.Map()
	h.model = top["model_name"].String()
	arguments := top["config"].Get("model_args")
	for _, key := range []string{"pretrained", "model", "model_id", "model_name", "path", "engine"} {
		h.model = cmp.Or(h.model, arguments.Get(key).String())
		for argument := range strings.SplitSeq(arguments.Str, ",") {
			if value, ok := strings.CutPrefix(strings.TrimSpace(argument), key+"="); ok {
				h.model = cmp.Or(h.model, value)
			}
		}
	}
	for task, figures := range top["results"].Map() {
		h.figures[task] = keysOf(figures)
	}
	for task, metrics := range top["higher_is_better"].Map() {
		for metric, higher := range metrics.Map() {
			h.losses[task+" "+metric] = higher.Type == gjson.False
		}
	}
}

func keysOf(object gjson.Result) (keys []string) {
	for key := range object.ForEach {
		keys = append(keys, strings.Clone(key.Str))
	}
	return keys
}

// A harnessRun is one samples file: one model on one task.
type harnessRun struct {
	*loader
	*harnessResults
	task   string
	column *column
}

// newHarnessRun takes the task and the model from the file's name and surroundings.
func (l *loader) newHarnessRun() *harnessRun {
	run := &harnessRun{loader: l}
	name := stem(l.file.name)
	who := identity{name: strings.ReplaceAll(l.file.folder(1), "__", "/"), label: l.file.label}
	if parts := samplesName().FindStringSubmatch(name); parts != nil {
		run.task, run.harnessResults = parts[1], l.resultsBeside("results_"+parts[2]+".json")
		who.name, who.label = cmp.Or(run.model, who.name), cmp.Or(parts[2], who.label)
		who.traits = []string{l.file.folder(2), l.file.folder(1)}
		who.run = filepath.Dir(l.file.path) + " " + parts[2]
	} else if arguments := strings.LastIndex(strings.ReplaceAll(name, "=", "__"), "__"); arguments >= 0 {
		// Up to 0.4.2: the model's arguments and the task, with only an underscore between them.
		run.harnessResults = l.resultsBeside("results.json")
		_, run.task, _ = strings.Cut(strings.ReplaceAll(name, "=", "__")[arguments+2:], "_")
		longest := ""
		for task := range run.figures {
			if strings.HasSuffix(name, "_"+task) && len(task) > len(longest) {
				longest, run.task = task, task
			}
		}
		model := strings.TrimPrefix(strings.TrimSuffix(name, "_"+run.task), "pretrained__")
		who.name, who.label, who.run = strings.ReplaceAll(model, "__", "/"), l.file.folder(1), filepath.Dir(l.file.path)
	} else { // renamed, most likely after its model
		run.harnessResults, who.name = new(harnessResults), l.file.label
	}
	who.family = who.name
	run.column = l.newColumn(who)
	return run
}

// A pass is the samples of a task under one filter.
type pass struct {
	filter  string
	metrics []string
	samples []harnessSample
	seen    index // the ids, where the file does not name the filters
}

type harnessSample struct {
	item, line int
	values     []string // per metric
}

// readHarness reads the samples that lm-evaluation-harness logs for one task.
// Each document is there once per filter. Before 0.4.7, only the order tells which.
func (l *loader) readHarness(stream *grid.JSON) error {
	run := l.newHarnessRun()
	var passes []*pass
	err := eachRecord(stream, func(record gjson.Result) error {
		fields := record.Map()
		item, err := run.itemOf(record, fields)
		if err != nil {
			return err
		}
		k := slices.IndexFunc(passes, func(p *pass) bool {
			if filter := fields["filter"]; filter.Exists() {
				return p.filter == filter.Str
			}
			return p.seen.find(fields["doc_id"].Raw) == len(p.samples)
		})
		if k < 0 {
			if k = len(passes); k == 100 {
				return errors.New("a document is there more often than the limit of 100 filters allows: give each run a file of its own")
			}
			passes = append(passes, &pass{filter: cmp.Or(strings.Clone(fields["filter"].Str), run.filterName(k)), metrics: metricsOf(record, fields)})
			passes[k].seen.find(fields["doc_id"].Raw)
		}
		sample := harnessSample{item: item, line: stream.Line}
		for _, metric := range passes[k].metrics {
			sample.values = append(sample.values, strings.Clone(grid.Unquote(fields[metric].Raw)))
		}
		if passes[k].samples = append(passes[k].samples, sample); len(passes[k].samples) > MaxItems {
			return errItems
		}
		return l.check()
	})
	if err != nil {
		return err
	}
	return run.record(passes, stream.Unit)
}

func (run *harnessRun) itemOf(record gjson.Result, fields map[string]gjson.Result) (int, error) {
	id, path := fields["doc_id"].String(), "doc_id"
	if run.options.Item != nil {
		path = run.options.Item[0]
		id = cmp.Or(record.Get(path).String(), record.Get("doc."+path).String())
	}
	if id == "" {
		return 0, fmt.Errorf("the sample has no %s: name its id with --item", quote(path))
	}
	if run.task != "" {
		id = run.task + "/" + id
	}
	item := run.find("", id)
	if hash := fields["doc_hash"].Str; hash != "" && run.options.Item == nil && !run.confirm(item, hash) {
		return 0, fmt.Errorf("this run and an earlier one ask different questions under the id %s: compare runs of one data set, "+
			"or pass --item doc_hash to join them by content, or --item doc_id to join them anyway", quote(id))
	}
	return item, run.labelFromLog(item, run.task, record, "doc")
}

// filterName names an unlabelled filter by its place among the task's figures.
func (run *harnessRun) filterName(k int) string {
	var filters []string
	for _, figure := range run.figures[run.task] {
		if _, filter, ok := strings.Cut(figure, ","); ok && !slices.Contains(filters, filter) {
			filters = append(filters, filter)
		}
	}
	if k < len(filters) {
		return filters[k]
	}
	return strconv.Itoa(k + 1)
}

// metricsOf lists a sample's metrics that are one value, not a list.
func metricsOf(record gjson.Result, fields map[string]gjson.Result) []string {
	metrics := keysOf(record)
	if listed := fields["metrics"]; listed.IsArray() {
		metrics = nil
		for _, metric := range listed.Array() {
			metrics = append(metrics, strings.Clone(metric.Str))
		}
	}
	return slices.DeleteFunc(metrics, func(key string) bool {
		_, kind := grid.Parse(grid.Unquote(fields[key].Raw))
		return kind == grid.Text || !fields[key].Exists() || strings.HasSuffix(key, "_hash") ||
			slices.Contains([]string{"doc_id", "doc", "target", "filter", "arguments", "resps", "filtered_resps"}, key)
	})
}

// record adds the scores of one filter and metric.
func (run *harnessRun) record(passes []*pass, unit string) error {
	var filters, wanted []string
	for _, p := range passes {
		filters = append(filters, p.filter)
	}
	// In a suite, the tasks with one filter have no choice to make.
	if has := slices.ContainsFunc(filters, func(f string) bool { return matches(run.options.Filter, f) }); run.options.Filter != "" && (has || len(filters) > 1) {
		wanted, run.filtered = []string{run.options.Filter}, true
	}
	filter := filters[0]
	filtered := len(filters) > 1 || filter != "none" && filter != "1"
	if filtered {
		var err error
		if filter, err = run.choose("--filter", run.task, filters, wanted); err != nil {
			return err
		}
	}
	p := passes[slices.Index(filters, filter)]
	if len(p.metrics) == 0 {
		return errors.New("no metric has one score per sample, as with BLEU, perplexity or --predict_only: leave this task out with --ignore FILE")
	}
	metric, err := run.choose("--score", run.task, p.metrics, run.options.Score)
	if err != nil {
		return err
	}
	m, k := run.mapping(run.losses[run.task+" "+metric]), slices.Index(p.metrics, metric)
	for _, sample := range p.samples {
		score, err := m.score(sample.values[k])
		if err != nil {
			return &grid.LineError{Unit: unit, Line: sample.line, Err: grid.InColumn(quote(metric), err)}
		}
		run.put(run.column, sample.item, score, unit, sample.line)
	}
	run.say("lm-evaluation-harness metric %s%s", quote(metric), otherwise("--score", p.metrics, metric))
	if filtered {
		run.say("Filter %s%s", quote(filter), otherwise("--filter", filters, filter))
	}
	return nil
}
