package learn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/load"
	"github.com/overfit/overfit/split"
)

// The limits of [FromGrid].
const (
	MaxClasses    = 100
	maxPointCells = 2_000_000 // in the columns to learn from, with [Columns.Points]
)

// Columns says what the columns of a grid are. Each is given by its name, in any
// letter case, or by its number from 1, or as "last". Lists take ranges such as
// "25-27" too.
type Columns struct {
	Class    string   // if empty, the column named class, label or target
	Features []string // if nil, all others but those that are constant or name the items
	Ignore   []string
	// Points says that the rows are points, of which a coordinate may count upwards
	// or never change. Such a column is then kept where few others remain.
	Points bool
}

// An Input is a data set with an account of how it was read.
type Input struct {
	Data     *Data
	Source   string
	Reading  []string // one sentence for each choice that was made
	Warnings []split.Warning
}

// FromGrid gives meaning to the cells of a grid. A column is a number, a category
// or a sequence, such as DNA, in which each letter is a feature. An empty cell,
// ?, NA, NaN and null are missing. A feature's kind never depends on the classes.
func FromGrid(grid *load.Grid, columns Columns) (*Input, error) {
	r := &reader{Grid: *grid, Input: &Input{Data: new(Data), Source: grid.Source}}
	if err := r.read(columns); err != nil {
		return nil, fmt.Errorf("%s: %w", grid.Source, err)
	}
	return r.Input, nil
}

type reader struct {
	load.Grid
	*Input
}

func (r *reader) say(format string, args ...any) {
	r.Reading = append(r.Reading, fmt.Sprintf(format, args...))
}

func (r *reader) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, split.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

func (r *reader) read(columns Columns) error {
	if len(r.Rows) < 2 {
		return errors.New("a data set needs at least 2 rows: add rows")
	}
	// A header of words above columns of words is easily taken for an item.
	if j := indexFold(r.Rows[0], columns.Class); r.Header == nil && j >= 0 && !isNumber(columns.Class) && indexFold(r.cells(j)[1:], columns.Class) < 0 {
		r.Header, r.Rows, r.Lines = r.Rows[0], r.Rows[1:], r.Lines[1:]
	}
	class, err := r.classColumn(columns.Class)
	if err != nil {
		return err
	}
	chosen, err := r.findAll(columns.Features)
	if err != nil {
		return err
	}
	ignored, err := r.findAll(columns.Ignore)
	if err != nil {
		return err
	}
	if chosen[class] {
		return fmt.Errorf("%s is the class, and cannot be a feature too: take it out of --features", r.describe(class))
	}
	var wanted []int
	for j := range r.Rows[0] {
		if j != class && !ignored[j] && (len(chosen) == 0 || chosen[j]) {
			wanted = append(wanted, j)
		}
	}
	if columns.Points && len(wanted)*len(r.Rows) > maxPointCells {
		return fmt.Errorf("%s by %s are past the limit of %s cells for points: choose fewer with --features, or take a random sample of the rows",
			text.Count(len(r.Rows), "row"), text.Count(len(wanted), "column"), text.Number(maxPointCells))
	}
	if err := r.readClasses(class); err != nil {
		return err
	}
	var parsed []column
	for _, j := range wanted {
		parsed = append(parsed, r.parse(j))
	}
	if len(chosen) == 0 {
		parsed = r.dropUseless(parsed, columns.Points)
	}
	r.nameItems(class, parsed)
	return r.assemble(parsed)
}

func (r *reader) cells(j int) []string {
	cells := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		cells[i] = row[j]
	}
	return cells
}

// dropUnlabelled leaves out the rows without a class. The others keep their numbers.
func (r *reader) dropUnlabelled(class int) {
	first := slices.IndexFunc(r.Rows, func(row []string) bool { return isMissing(row[class]) })
	if first < 0 {
		return
	}
	var rows [][]string
	var lines []int
	for i, row := range r.Rows {
		if !isMissing(row[class]) {
			rows, lines, r.Data.IDs = append(rows, row), append(lines, r.Lines[i]), append(r.Data.IDs, strconv.Itoa(i+1))
		}
	}
	r.warn("missing_class", "Left out %s without a class, the first on line %d.", text.Count(len(r.Rows)-len(rows), "row"), r.Lines[first])
	r.Rows, r.Lines = rows, lines
}

const tooManyClasses = "too many for classes: check --class, or group the values"

func (r *reader) readClasses(j int) error {
	const mostSpellings = 10 * MaxClasses
	spellings := map[string]bool{}
	for _, row := range r.Rows {
		if spellings[row[j]] = true; len(spellings) > mostSpellings {
			return fmt.Errorf("%s has over %s values, %s", r.describe(j), text.Number(mostSpellings), tooManyClasses)
		}
	}
	r.dropUnlabelled(j)
	rows, lines := r.Rows, r.Lines
	names, values := categorize(r.cells(j))
	switch {
	case len(names) < 2:
		return fmt.Errorf("%s has %s, and learning needs at least 2 classes: check --class", r.describe(j), text.Count(len(names), "value"))
	case len(names) > MaxClasses || len(names) > max(10, len(rows)/2):
		return fmt.Errorf("%s has %s in %s, %s", r.describe(j), text.Count(len(names), "value"), text.Count(len(rows), "row"), tooManyClasses)
	}
	r.Data.Classes, r.Data.Labels = names, make([]int, len(values))
	for i, value := range values {
		r.Data.Labels[i] = int(value)
	}
	var shown []string
	for class, count := range r.Data.Counts() {
		shown = append(shown, fmt.Sprintf("%s\u00a0(%s)", text.Shorten(names[class], 30), text.Number(count)))
		switch line := lines[slices.Index(r.Data.Labels, class)]; {
		case count > 1 || len(rows) < fewRows:
		case line == lines[0] && r.Header == nil:
			r.warn("possible_header", "Only the first row has the class %q. If it holds names, pass --header yes.", text.Shorten(names[class], 30))
		default:
			r.warn("lone_class", "Only line %d has the class %q: check its spelling.", line, text.Shorten(names[class], 30))
		}
	}
	r.say("The class is %s: %s.", r.describe(j), brief(shown))
	return nil
}

// brief joins the first few of a list.
func brief(list []string) string {
	const most = 12
	if len(list) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(list[:most], ", "), text.Number(len(list)-most))
	}
	return strings.Join(list, ", ")
}

// dropUseless leaves out constant columns and ids. In a file sorted by class, a
// row number would give the class away.
func (r *reader) dropUseless(columns []column, points bool) []column {
	informative, varying, enough := 0, 0, 1
	if points {
		enough = 2
	}
	for _, c := range columns {
		if c.role == informs {
			informative++
		}
		if c.role == informs || c.role == counts {
			varying++
		}
	}
	var constants, ids []string
	columns = slices.DeleteFunc(columns, func(c column) bool {
		switch {
		case c.role == constant && (varying > 0 || !points):
			constants = append(constants, r.name(c.index))
		case c.role == identifies, c.role == counts && informative >= enough:
			ids = append(ids, r.name(c.index))
		default:
			return false
		}
		return true
	})
	if constants != nil {
		r.say("Left out as constant: %s.", brief(constants))
	}
	if ids != nil {
		r.say("Left out as ids: %s. --features chooses the columns.", brief(ids))
	}
	return columns
}

// nameItems takes the ids from the first column that is no feature, looks like an
// id, and has a different one for every item.
func (r *reader) nameItems(class int, features []column) {
	used := map[int]bool{class: true}
	for _, c := range features {
		used[c.index] = true
	}
	for j := range r.Rows[0] {
		if used[j] || !r.tellsApart(j) {
			continue
		}
		if role := r.parse(j).role; role == identifies || role == counts {
			r.Data.IDs = r.cells(j)
			return
		}
	}
}

func (r *reader) tellsApart(j int) bool {
	seen := map[string]bool{}
	for _, row := range r.Rows {
		if seen[row[j]] || isMissing(row[j]) {
			return false
		}
		seen[row[j]] = true
	}
	return true
}

func (r *reader) assemble(columns []column) error {
	for _, c := range columns {
		r.Data.Features = append(r.Data.Features, c.features...)
		if len(c.features) > 1 {
			r.say("Each of the %d letters of %s is a feature.", len(c.features), r.name(c.index))
		}
		if c.stray >= 0 {
			r.warn("not_a_number", "%s holds numbers, so %q on line %d and any other text in it count as missing.",
				r.name(c.index), text.Shorten(r.Rows[c.stray][c.index], 30), r.Lines[c.stray])
		}
	}
	width := len(r.Data.Features)
	if width == 0 {
		return errors.New("no column is left to learn from, beside the class, ids and constants: name some with --features")
	}
	all := make([]float64, 0, width*len(r.Rows))
	r.Data.Rows = make([][]float64, len(r.Rows))
	for i := range r.Rows {
		for _, c := range columns {
			for _, values := range c.values {
				all = append(all, values[i])
			}
		}
		r.Data.Rows[i] = slices.Clip(all[i*width:])
	}
	return nil
}
