package load

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// Options say how to read. The zero value takes the usual names.
//
// A column is given by its name in any letter case, with dots for nested keys,
// or by its number from 1. In a list of columns, * stands for any text.
type Options struct {
	Item      []string // the columns that together identify an item
	Candidate []string // the columns that together name a candidate, in a long table
	// Score is the column of scores, or the candidates' columns of a wide table.
	// For a log it lists metrics, and each task takes the first that it has.
	Score  []string
	Label  string   // the column of true labels; the others are then predictions
	Ignore []string // columns, candidates, or files of a folder, to leave out

	Transpose bool   // each row is a candidate
	Header    *bool  // whether the first row holds names; nil tells from the cells
	Sheet     string // the sheet of a workbook; by default the first with a table

	Cells   Cells
	Scale   *Scale // the range of the file's numbers; nil is 0 to 1
	Missing Missing
	// Threshold counts a score as correct when it is at least this good, on the
	// scale of the file. Beside labels of 0 and 1, it turns probabilities into predictions.
	Threshold *float64

	Group           string         // by default a column named group or cluster
	GroupPattern    *regexp.Regexp // on the item id: its first capture, or else its match
	Stratify        string         // by default a column named stratum
	StratifyPattern *regexp.Regexp

	Filter    string // the answer filter of lm-evaluation-harness
	AllItems  string // a file with every item id, for lists of the solved ones
	ItemCount int    // the number of items, in place of AllItems
}

// Cells says what a 1 means.
type Cells string

// By default a 1 is correct, except in a lone column named error or loss.
const (
	CellsCorrect Cells = "correct"
	CellsError   Cells = "error"
)

// Missing says what to do about missing cells.
type Missing string

// By default a missing cell is an error.
const (
	MissingWrong          Missing = "wrong"
	MissingDropItems      Missing = "drop-items"
	MissingDropCandidates Missing = "drop-candidates"
)

// A Scale is the range of ratings that is mapped to [0, 1].
type Scale struct{ Low, High float64 }

var unitScale = Scale{0, 1}

// ParseScale reads LOW:HIGH, such as 1:5.
func ParseScale(s string) (Scale, error) {
	lowText, highText, _ := strings.Cut(s, ":")
	low, lowKind := grid.Parse(strings.TrimSpace(lowText))
	high, highKind := grid.Parse(strings.TrimSpace(highText))
	if lowKind != grid.Number || highKind != grid.Number || low >= high {
		return Scale{}, errors.New("give the lowest and the highest rating, such as 1:5")
	}
	return Scale{low, high}, nil
}

// Check reports options that contradict each other or have no meaning.
// [Files] and [Reader] call it too.
func (o Options) Check() error {
	scale := o.scale()
	switch {
	case !slices.Contains([]Cells{"", CellsCorrect, CellsError}, o.Cells):
		return fmt.Errorf("--cells %s is unknown: choose correct or error", o.Cells)
	case !slices.Contains([]Missing{"", MissingWrong, MissingDropItems, MissingDropCandidates}, o.Missing):
		return fmt.Errorf("--missing %s is unknown: choose wrong, drop-items or drop-candidates", o.Missing)
	case !(scale.Low < scale.High && scale.High-scale.Low < 1e300):
		return errors.New("--scale needs a finite LOW below HIGH, such as 1:5")
	case o.Threshold != nil && !scale.holds(*o.Threshold):
		return fmt.Errorf("--threshold %v is off the scale of %v to %v: give one within it, or --scale LOW:HIGH", *o.Threshold, scale.Low, scale.High)
	case o.Group != "" && o.GroupPattern != nil:
		return errors.New("--group and --group-pattern both give the groups: keep one")
	case o.Stratify != "" && o.StratifyPattern != nil:
		return errors.New("--stratify and --stratify-pattern both give the strata: keep one")
	case o.ItemCount < 0 || o.ItemCount > MaxItems:
		return errItems
	}
	return nil
}

func (o Options) scale() Scale {
	if o.Scale == nil {
		return unitScale
	}
	return *o.Scale
}

func (s Scale) holds(x float64) bool { return x >= s.Low && x <= s.High }

// namedColumns lists every column that the options give a role.
func (o Options) namedColumns() []string {
	names := slices.Concat(o.Item, o.Candidate, o.Score, []string{o.Label, o.Group, o.Stratify})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (o Options) namesColumns() bool { return len(o.namedColumns()) > 0 }

func (o Options) listsSolved() bool { return o.AllItems != "" || o.ItemCount > 0 }

func (o Options) gridOptions() grid.Options {
	return grid.Options{Header: o.Header, Sheet: o.Sheet, Paths: o.namedColumns(), IsName: isUsualName, Hint: o.hintOf}
}

// hintOf lets the flags overrule what a name suggests.
func (o Options) hintOf(name string) grid.Hint {
	switch {
	case slices.ContainsFunc(o.Ignore, func(pattern string) bool { return matches(pattern, name) }):
		return grid.HintIgnored
	case len(o.Item) == 1 && matches(o.Item[0], name):
		return grid.HintItem
	case slices.Contains(o.Candidate, name):
		return grid.HintCandidate
	}
	return hintOf(name)
}

// matches reports whether a name fits a pattern, in any letter case.
func matches(pattern, name string) bool {
	if !strings.Contains(pattern, "*") {
		return strings.EqualFold(strings.TrimSpace(pattern), name)
	}
	parts := strings.Split(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(name), parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// ignores reports whether the user asked to leave out what goes by these names.
func (l *loader) ignores(names ...string) (ignored bool) {
	for _, pattern := range l.options.Ignore {
		if slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			l.used[pattern], ignored = true, true
		}
	}
	return ignored
}
