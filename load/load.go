// Package load reads result files into a table: CSV and its kin, JSON, npy, and
// the logs of lm-evaluation-harness, Inspect AI, promptfoo and SWE-bench, plain
// or compressed. Importing load/parquet or load/xlsx adds that format.
//
// Formats are told by content, and the meaning of columns by their names and
// first rows. Every choice is stated in [Input.Reading]. Where a file allows two
// readings, the error names the command's flag that settles it, and [Options]
// has a field for each flag.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/load/internal/grid"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// An Input is a table with an account of how it was read.
type Input struct {
	Table    *matrix.Table
	Source   string   // a short name for what was read
	Reading  []string // short sentences on the reading taken; the first says what a 1 means
	Warnings []split.Warning
}

// Files reads one table from files and folders, joined on the item ids. The
// path "-" is standard input. A folder is searched for evaluation logs or, if
// it holds none, for tables.
func Files(ctx context.Context, paths []string, options Options) (*Input, error) {
	files, err := findFiles(paths, options)
	if err != nil {
		return nil, err
	}
	l, err := newLoader(ctx, options, describePaths(paths))
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.found && l.ignores(filepath.Base(f.path)) })
	if rest := slices.DeleteFunc(slices.Clone(files), file.holdsSettings); len(rest) > 0 && len(rest) < len(files) {
		l.say("Skipped %s of settings, such as %s", text.Count(len(files)-len(rest), "file"), quote(files[slices.IndexFunc(files, file.holdsSettings)].name))
		files = rest
	}
	labelFiles(files)
	l.several = len(files) > 1
	var others []file
	for _, f := range files {
		switch err := l.readPath(f, f.found); {
		case errors.Is(err, errNoLog):
			others = append(others, f)
		case err != nil:
			return nil, err
		}
	}
	if l.logFound && len(others) > 0 {
		l.say("Skipped %s beside the logs", text.Count(len(others), "other file"))
		others = nil
	}
	for _, f := range others {
		if err := l.readPath(f, false); err != nil {
			return nil, err
		}
	}
	return l.finish()
}

// Reader reads one table from a stream, which messages call by the name.
func Reader(ctx context.Context, r io.Reader, name string, options Options) (*Input, error) {
	l, err := newLoader(ctx, options, name)
	if err != nil {
		return nil, err
	}
	if err := withStream(ctx, r, name, l.reading(file{name: name, label: stem(name)}, false)); err != nil {
		return nil, err
	}
	return l.finish()
}

// A loader gathers the cells of all files of one input.
type loader struct {
	sheet
	logs
	ctx      context.Context
	options  Options
	input    Input
	file     file // the one being read
	several  bool
	logFound bool              // a folder held an evaluation log
	errors   bool              // some file's numbers were read as errors
	ignored  []string          // the columns that were left out unasked
	used     map[string]bool   // the patterns of Options.Ignore that matched
	meaning  string            // what counts as correct, where that is not a number
	places   map[*column]place // of each column's first empty cell
	noScores error             // why a file was passed over, in case all are
}

func newLoader(ctx context.Context, options Options, source string) (*loader, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	l := &loader{logs: newLogs(), ctx: ctx, options: options, input: Input{Source: source}, used: map[string]bool{}, places: map[*column]place{}}
	if options.AllItems != "" {
		return l, withFile(ctx, options.AllItems, l.readItemSet)
	}
	return l, nil
}

// errNoLog passes over a table in a folder, until it is known to hold no logs.
var errNoLog = errors.New("no evaluation log")

func (l *loader) readPath(f file, logsOnly bool) error {
	return withFile(l.ctx, f.path, l.reading(f, logsOnly))
}

// reading returns the function that takes in a file's content.
func (l *loader) reading(f file, logsOnly bool) func(*grid.File) error {
	return func(content *grid.File) (err error) {
		l.file = f
		switch readLog := l.recognize(content); {
		case readLog != nil:
			err = readLog()
			l.logFound = l.logFound || f.found && len(l.fresh) > 0
		case logsOnly:
			err = errNoLog
		case content.Array != nil && !l.options.namesColumns():
			err = l.readArray(content.Array)
		default:
			err = l.readTable(content)
		}
		if err != nil {
			return err
		}
		return l.joinFresh()
	}
}

func withFile(ctx context.Context, path string, use func(*grid.File) error) error {
	stream, err := openPath(path)
	if err != nil {
		return err
	}
	defer stream.Close()
	return withStream(ctx, stream, displayName(path), use)
}

// withStream opens a stream for use, and puts its name before any error.
func withStream(ctx context.Context, stream io.Reader, name string, use func(*grid.File) error) error {
	content, err := grid.Open(ctx, stream)
	if err == nil {
		defer content.Close()
		err = use(content)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, placed := errors.AsType[*grid.LineError](err); placed {
		return fmt.Errorf("%s, %w", name, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// A place says where in the files an item's cell lies.
type place struct {
	item int
	text string
}

// put records a score, and where the first missing one was found.
func (l *loader) put(c *column, item int, score float64, unit string, line int) {
	if score != score && c.holes == nil {
		where := fmt.Sprintf("%s %d", unit, line)
		if l.several {
			where = l.file.name + ", " + where
		}
		l.places[c] = place{item, where}
	}
	l.add(c, item, score)
}
