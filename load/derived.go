package load

import (
	"math"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// In fewer rows than these, a candidate may well hold the mean or the best of the others by chance.
const rowsForMean, rowsForBest = 6, 20

// withoutDerived drops the columns of a wide table that follow from the others, or
// say nothing of the items. As candidates they would mostly win.
func (s *survey) withoutDerived(values []*field) []*field {
	if k := s.rowMean(values); k >= 0 {
		values = slices.Delete(values, k, k+1)
	}
	if len(values) < 3 {
		return values
	}
	ceilings := s.ceilings(values)
	return slices.DeleteFunc(values, func(f *field) bool {
		// A number in a name suggests a setting, and a theorist's a0 may have no errors.
		if strings.ContainsAny(f.name, digits) || namesBaseline(f.name) {
			return false
		}
		ceiling, many := slices.Contains(ceilings, f), len(s.rows) >= rowsForBest
		constant := (ceiling || f.shares == len(s.rows)) && s.constant(f)
		switch {
		case namesCeiling(f.key) && ceiling && (constant || many), namesNumericSetting(f.key) && constant && len(s.rows) >= rowsForMean:
			return true
		case many && (constant && !ceiling || ceiling && len(ceilings) == 1), namesCeiling(f.key) && ceiling:
			s.warn("maybe_measure", "%s was read as a candidate, though it is constant or holds the best of each row. "+
				"If it is none, pass --ignore.", quote(s.title(f)))
		}
		return false
	})
}

func (s *survey) constant(f *field) bool {
	return !slices.ContainsFunc(s.rows, func(row grid.Row) bool { return row.Cells[f.at] != s.rows[0].Cells[f.at] })
}

// ceilings lists the columns that have the best score of every row.
func (s *survey) ceilings(values []*field) []*field {
	left := slices.Clone(values)
	for _, row := range s.rows {
		_, high, _ := spanOf(row, values)
		if left = slices.DeleteFunc(left, func(f *field) bool { return !(valueOf(row, f) >= high) }); len(left) == 0 {
			break
		}
	}
	return left
}

// rowMean returns the one column that holds the mean of the others, or else -1.
// Among graded scores that lie close together, a candidate could.
func (s *survey) rowMean(values []*field) int {
	const slack, apart = 0.0051, 0.1
	if len(values) < 3 {
		return -1
	}
	graded := only(values, func(f *field) bool { return !f.binary() })
	left := only(graded, func(f *field) bool {
		return f.shares > 0 && !namesEnsemble(f.name) && (len(graded) == 1 || !strings.ContainsAny(f.name, digits))
	})
	telling := 0
	for _, row := range s.rows {
		if len(left) == 0 {
			return -1
		}
		low, high, mean := spanOf(row, values)
		// The mean of the others is the mean of all.
		left = slices.DeleteFunc(left, func(f *field) bool { return !(math.Abs(valueOf(row, f)-mean) <= slack*(1-1/float64(len(values)))) })
		if high-low > apart || len(graded) == 1 {
			telling++
		}
	}
	if len(left) != 1 || telling < rowsForMean {
		return -1
	}
	return slices.Index(values, left[0])
}

// doubtSummaries warns of a column that was left out as a row's mean or the like, yet often
// lies outside the row. It may be over other candidates, or be one, as a way of pooling is.
func (s *survey) doubtSummaries(values []*field) {
	const slack = 0.051 // a summary may be rounded to tenths
	if slices.ContainsFunc(values, (*field).binary) || s.options.Ignore != nil {
		return
	}
	for _, f := range s.free(func(f *field) bool {
		return f.shares > 0 && f.scores() == f.filled && slices.Contains([]string{"mean", "avg", "average", "median", "min", "max"}, f.key)
	}) {
		outside := 0
		for _, row := range s.rows {
			low, high, _ := spanOf(row, values)
			if value := valueOf(row, f); value < low-slack || value > high+slack {
				outside++
			}
		}
		if 10*outside > len(s.rows) {
			s.warn("columns_ignored", "%s was left out as a summary, though it often lies outside its row. "+
				"To keep it, name all candidates with --score.", quote(s.title(f)))
		}
	}
}

// valueOf returns NaN for a cell without a value, which fails every comparison.
func valueOf(row grid.Row, f *field) float64 {
	value, kind := grid.Parse(row.Cells[f.at])
	if kind < grid.Number {
		return missing
	}
	return value
}

// spanOf goes over the cells that have a value.
func spanOf(row grid.Row, values []*field) (low, high, mean float64) {
	var cells tally
	low, high = math.Inf(1), math.Inf(-1)
	for _, f := range values {
		if value := valueOf(row, f); value == value {
			low, high = min(low, value), max(high, value)
			cells.add(value)
		}
	}
	return low, high, cells.sum / cells.count
}
