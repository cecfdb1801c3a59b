package load

import (
	"cmp"
	"fmt"
	"hash/crc64"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/overfit/overfit/load/internal/grid"
)

// logs is what the readers of evaluation logs remember from file to file.
type logs struct {
	taken    map[string]string // per task and flag, the choice of the first run, which later runs follow
	results  map[string]*harnessResults
	contents []uint64          // per item, a checksum of what it asks, or 0
	taskOf   map[uint64]string // the first task that had a set of samples
	filtered bool              // a task had the filter that was asked for
	listed   int               // the items in Options.AllItems
	whole    int               // the items of a run report that lists its whole data set
	total    int               // the size of the data set, by a run report
	unsent   int               // instances that a run did not submit
}

func newLogs() logs {
	return logs{taken: map[string]string{}, results: map[string]*harnessResults{}, taskOf: map[uint64]string{}}
}

// recognize returns the reader of an evaluation log, or nil for any other file.
func (l *loader) recognize(content *grid.File) func() error {
	if content.Zip != nil && isInspectArchive(content.Zip) {
		return func() error { return l.readInspectArchive(content) }
	}
	if content.JSON == nil || content.JSON.First[0] != '{' || l.options.Candidate != nil || l.options.Label != "" {
		return nil
	}
	stream := content.JSON
	top := gjson.Parse(stream.First).Map()
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !top[key].Exists() })
	}
	switch {
	case has("doc_id") && (has("resps") || has("filtered_resps") || has("doc_hash") || has("filter", "metrics")):
		return func() error { return l.readHarness(stream) }
	case has("doc_id", "prompt_0"):
		return func() error { return errHarnessWriteOut }
	case has("promptIdx", "testIdx"):
		return func() error { return l.readPromptfooLines(stream) }
	case !stream.Single:
		return nil
	case has("results", "configs") || has("results", "versions"):
		return func() error { return l.passOver(errHarnessTotals) }
	case has("eval") && top["eval"].Get("task").Exists():
		return func() error { return l.readInspect(top, top["samples"].Array()) }
	case isPromptfoo(top):
		return func() error { return l.readPromptfoo(top) }
	case top["resolved_ids"].IsArray():
		return func() error { return l.readRunReport(top) }
	case top["resolved"].IsArray() && (top["resolved"].Get("0").Str != "" || !top["resolved"].Get("0").Exists()):
		return func() error { return l.readResolved(top) }
	case isInstanceReport(top):
		return func() error { return l.readInstanceReport(top) }
	}
	return nil
}

// passOver skips a file without scores. The reason is the error if all files are such.
func (l *loader) passOver(reason error) error {
	if l.noScores == nil {
		l.noScores = fmt.Errorf("%s: %w", l.file.name, reason)
	}
	return nil
}

// eachRecord visits the records of a stream, and gives an error its line.
func eachRecord(stream *grid.JSON, visit func(record gjson.Result) error) error {
	for {
		record, err := stream.Next()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(gjson.Parse(record)); err != nil {
			return &grid.LineError{Unit: stream.Unit, Line: stream.Line, Err: err}
		}
	}
}

// choose picks one of a log's metrics or filters: the first that the user
// wants, or else the tool's first, and then the same for every run of the task.
func (l *loader) choose(flag, task string, offered, wanted []string) (string, error) {
	key := flag + task
	if earlier := l.taken[key]; earlier != "" && wanted == nil {
		if !slices.Contains(offered, earlier) {
			return "", fmt.Errorf("an earlier run of this task was read by %s, and this one has only %s: "+
				"pick one that all runs have with %s", quote(earlier), list(offered), flag)
		}
		return earlier, nil
	}
	for _, pattern := range wanted {
		if k := slices.IndexFunc(offered, func(name string) bool { return matches(pattern, name) }); k >= 0 {
			return offered[k], nil
		}
	}
	if wanted != nil {
		return "", fmt.Errorf("%s %s is not in this log: choose from %s", flag, list(wanted), list(offered))
	}
	l.taken[key] = strings.Clone(offered[0])
	return offered[0], nil
}

// labelFromLog gives an item the group and stratum that the flags name: the
// task, or a dotted path into the sample, which may also lie inside the given key.
func (l *loader) labelFromLog(item int, task string, sample gjson.Result, inside ...string) error {
	var labels [2]string
	for k, path := range []string{l.options.Group, l.options.Stratify} {
		if path == "" {
			continue
		}
		labels[k] = sample.Get(path).String()
		for _, key := range inside {
			labels[k] = cmp.Or(labels[k], sample.Get(key+"."+path).String())
		}
		if path == "task" {
			labels[k] = cmp.Or(task, labels[k])
		}
		if labels[k] == "" {
			return fmt.Errorf("the sample has no %s: give a dotted path into it, or take the label from the item id by a pattern", quote(path))
		}
	}
	return l.items.label(item, labels[0], labels[1])
}

func checksum(parts ...string) uint64 {
	return crc64.Checksum([]byte(strings.Join(parts, "\x00")), crc64.MakeTable(crc64.ISO)) | 1
}

// confirm reports whether an item has the content that it had in earlier runs.
func (l *loader) confirm(item int, content string) bool {
	sum := checksum(content)
	l.contents = extend(l.contents, item+1)
	l.contents[item] = cmp.Or(l.contents[item], sum)
	return l.contents[item] == sum
}

// finishLogs makes the checks that need all files.
func (l *loader) finishLogs() error {
	if l.options.Filter != "" && !l.filtered {
		return fmt.Errorf("--filter %s is in no log of lm-evaluation-harness here: leave it out to see the choices", quote(l.options.Filter))
	}
	return l.finishLists()
}
