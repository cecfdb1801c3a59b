package load

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/overfit/overfit/load/internal/grid"
)

// A field is a column of a file, with what the sample shows of it.
type field struct {
	at      int
	name    string // empty if the file gives none
	key     string
	roles   role
	measure bool // it is named as a time, a count or the like
	taken   bool // it has a job, or was ignored

	filled  int // cells that are not blank, which divide into:
	bits    int // 0, 1 and words for them
	shares  int // other numbers on the scale
	outside int // numbers off it
	text    int
	words   int // of the bits, those that are no numbers
	low     int // scores below 1
}

func inFileOrder(a, b *field) int { return a.at - b.at }

func (f *field) scores() int { return f.bits + f.shares }

// binary reports whether the column holds nothing but 0 and 1.
func (f *field) binary() bool { return f.filled > 0 && f.bits == f.filled }

// scoring reports whether the column holds mostly scores.
func (f *field) scoring() bool { return 2*f.scores() > f.filled }

// A survey holds the columns of a file while they are given their jobs.
type survey struct {
	*loader
	table  *grid.Table
	rows   []grid.Row // the sample, without closing rows
	fields []*field
	choice string // says which lone column of values was taken
}

func newSurvey(l *loader, table *grid.Table) *survey {
	s := &survey{loader: l, table: table, rows: table.Sample}
	for table.Complete && len(s.rows) > 1 && s.closes(s.rows[len(s.rows)-1]) {
		s.rows = s.rows[:len(s.rows)-1]
	}
	all, scale := make([]field, len(table.Names)), l.options.scale()
	s.fields = make([]*field, 0, len(all))
	for j, name := range table.Names {
		key := keyOf(name)
		all[j] = field{at: j, name: plainName(name), key: key, roles: rolesOf(name, key), measure: isMeasure(name)}
		s.fields = append(s.fields, &all[j])
	}
	for _, row := range s.rows {
		for j := range all {
			all[j].count(row.Cells[j], scale)
		}
	}
	for _, cells := range [][]string{table.Names, s.rows[0].Cells, s.rows[len(s.rows)-1].Cells} {
		if k := slices.IndexFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }); k >= 0 {
			l.warn("not_utf8", "Some text is not in UTF-8, such as %s. Save the file as UTF-8 to keep its letters.", quote(canonical(cells[k])))
		}
	}
	s.readNestedNames()
	s.doubtShortNames()
	return s
}

func (s *survey) closes(row grid.Row) bool {
	return row.Cells[0] == "" && s.rows[0].Cells[0] != "" && len(s.rows) > 2 || isSummary(row.Cells[0]) != noSummary
}

func (f *field) count(cell string, scale Scale) {
	value, kind := grid.Parse(cell)
	if kind == grid.Blank {
		return
	}
	f.filled++
	if kind != grid.Number {
		scale = unitScale
	}
	switch {
	case kind == grid.Text:
		f.text++
		return
	case !scale.holds(value):
		f.outside++
		return
	case value == 0 || value == 1:
		f.bits++
	default:
		f.shares++
	}
	if kind >= grid.Truth {
		f.words++
	}
	if value < 1 {
		f.low++
	}
}

// readNestedNames gives a path such as metrics.correct or model.name the role
// of its last key or keys, unless another path ends alike.
func (s *survey) readNestedNames() {
	endings := map[string][]*field{}
	for _, f := range s.fields {
		if dot := strings.LastIndexByte(f.name, '.'); dot > 0 && f.roles == 0 {
			if ending := keyOf(f.name[dot:]); rolesByKey()[ending] != 0 {
				endings[ending] = append(endings[ending], f)
			}
		}
	}
	for ending, alike := range endings {
		if len(alike) == 1 {
			alike[0].key, alike[0].roles = ending, rolesByKey()[ending]
		}
	}
}

// doubtShortNames takes the roles from names that belong to a series of
// candidates as often: y among x, y and z, and f1 among f1, f2 and f3.
func (s *survey) doubtShortNames() {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(s.fields, func(f *field) bool { return slices.Contains(keys, f.key) })
	}
	for _, f := range s.fields {
		switch {
		case !f.scoring():
		case f.key == "y" && has("x", "z") && !slices.ContainsFunc(s.fields, func(f *field) bool { return namesPrediction(f.name) }),
			f.key == "f1" && has("f2"),
			(f.key == "i" || f.key == "n") && !s.counts(f):
			f.roles = 0
		}
	}
}

func (s *survey) title(f *field) string {
	if f.name == "" {
		return s.table.Name(f.at)
	}
	return f.name
}

func (s *survey) titles(fields []*field) []string {
	titles := make([]string, len(fields))
	for k, f := range fields {
		titles[k] = s.title(f)
	}
	return titles
}

// free lists the columns without a job that pass a test.
func (s *survey) free(test func(*field) bool) []*field {
	return only(s.fields, func(f *field) bool { return !f.taken && test(f) })
}

// usual lists the free, filled columns that are named for a role, the likeliest first.
func (s *survey) usual(r role, test func(*field) bool) []*field {
	fields := s.free(func(f *field) bool { return f.roles&r != 0 && f.filled > 0 && (test == nil || test(f)) })
	order := func(f *field) int {
		if f.key != keyOf(f.name) { // only its last key has the role
			return 1000 + rank(r, f.key)
		}
		return rank(r, f.key)
	}
	slices.SortStableFunc(fields, func(a, b *field) int { return order(a) - order(b) })
	return fields
}

// take gives the first of the columns a job. It returns nil if there is none.
func take(fields []*field) *field {
	if len(fields) == 0 {
		return nil
	}
	fields[0].taken = true
	return fields[0]
}

func takeAll(fields []*field) []*field {
	for _, f := range fields {
		f.taken = true
	}
	return fields
}

// only returns a copy of the columns that pass a test.
func only(fields []*field, test func(*field) bool) (passed []*field) {
	for _, f := range fields {
		if test(f) {
			passed = append(passed, f)
		}
	}
	return passed
}

// named takes the columns that a flag names.
func (s *survey) named(flag string, patterns ...string) (fields []*field, err error) {
	for _, pattern := range patterns {
		if pattern == "" {
			continue
		}
		found := s.matching(pattern)
		if strings.Contains(pattern, "*") { // it stands for scores, and leaves the ids and what has a job
			found = slices.DeleteFunc(found, func(f *field) bool {
				return flag == "--score" && (f.taken || f.roles&roleID != 0 || s.counts(f) || f.text == f.filled && s.options.Label == "")
			})
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s %s matches no column: choose from %s", flag, quote(pattern), list(s.titles(s.fields)))
		}
		for _, f := range found {
			if !f.taken || !slices.Contains(fields, f) {
				f.taken, fields = true, append(fields, f)
			}
		}
	}
	return fields, nil
}

func (s *survey) matching(pattern string) (found []*field) {
	number, _ := strconv.Atoi(pattern)
	for _, test := range []func(*field) bool{
		func(f *field) bool { return f.name == pattern },
		func(f *field) bool { return matches(pattern, s.title(f)) },
		func(f *field) bool { return f.at+1 == number },
	} {
		if found = only(s.fields, test); found != nil {
			break
		}
	}
	return found
}

// distinct counts the different combinations of some columns in the sample.
func (s *survey) distinct(fields ...*field) int {
	seen := make(map[string]bool, len(s.rows))
	for _, row := range s.rows {
		seen[new(joiner).join(&row, fields, "\x00")] = true
	}
	return len(seen)
}

func (s *survey) unique(f *field) bool { return s.distinct(f) == len(s.rows) }

// counts reports whether a column numbers the rows. Two rows cannot show it,
// since 0 and 1 are scores too.
func (s *survey) counts(f *field) bool {
	if f.text+f.words > 0 || f.filled < len(s.rows) || f.bits == f.filled && f.name != "" {
		return false
	}
	start, _ := grid.Parse(s.rows[0].Cells[f.at])
	for i, row := range s.rows {
		if value, _ := grid.Parse(row.Cells[f.at]); value != math.Floor(start)+float64(i) {
			return false
		}
	}
	return len(s.rows) >= 3 && (f.outside > 0 || f.at == 0 && start <= 1 || len(s.rows) >= 8) || f.at == 0 && f.name == "" && s.table.Headed
}

// A joiner makes one text of several cells, which holds until it makes the next.
type joiner []byte

func (j *joiner) join(row *grid.Row, fields []*field, separator string) string {
	if len(fields) == 1 {
		return row.Cells[fields[0].at]
	}
	return j.joinMany(row, fields, separator)
}

func (j *joiner) joinMany(row *grid.Row, fields []*field, separator string) string {
	text := (*j)[:0]
	for k, f := range fields {
		if k > 0 {
			text = append(text, separator...)
		}
		text = append(text, row.Cells[f.at]...)
	}
	*j = text
	return unsafe.String(unsafe.SliceData(text), len(text))
}
