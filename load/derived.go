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
		case namesCeiling(f.key) && ceiling && (constant || many), f.roles&roleVariant != 0 && constant && len(s.rows) >= rowsForMean:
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
		if left = slices.DeleteFunc(left, func(f *field) bool { return valueOf(row, f) < high }); len(left) == 0 {
			break
		}
	}
	return left
}

// rowMean returns the one column that holds the mean of the others, or else -1.
// Among graded scores that lie close together, a candidate could.
func (s *survey) rowMean(values []*field) int {
	const slack, apart = 0.0051, 0.1
	graded := only(values, func(f *field) bool { return !f.binary() })
	left := only(graded, func(f *field) bool { return f.shares > 0 && (len(graded) == 1 || !strings.ContainsAny(f.name, digits)) })
	telling := 0
	for _, row := range s.rows {
		if len(left) == 0 || len(values) < 3 {
			return -1
		}
		low, high, sum := spanOf(row, values)
		left = slices.DeleteFunc(left, func(f *field) bool {
			return math.Abs(valueOf(row, f)-(sum-valueOf(row, f))/float64(len(values)-1)) > slack
		})
		if high-low > apart || len(graded) == 1 {
			telling++
		}
	}
	if len(left) != 1 || telling < rowsForMean {
		return -1
	}
	return slices.Index(values, left[0])
}

// withFalseSummaries adds graded columns such as mean and max where they cannot sum up
// the rows. They are then candidates, as ways of pooling are.
func (s *survey) withFalseSummaries(values []*field) []*field {
	named := s.free(func(f *field) bool {
		return f.shares > 0 && f.scores() == f.filled && slices.Contains([]string{"mean", "avg", "average", "median", "min", "max"}, f.key)
	})
	if named == nil || len(values) == 0 {
		return values
	}
	const slack = 0.051 // a summary may be rounded to tenths
	all, broken := slices.Concat(values, named), 0
	for _, row := range s.rows {
		low, high, _ := spanOf(row, values)
		if slices.ContainsFunc(named, func(f *field) bool {
			value := valueOf(row, f)
			return f.key == "max" && value < high-slack || f.key == "min" && value > low+slack || len(values) == 1 && math.Abs(value-low) > slack
		}) {
			broken++
		}
	}
	if 10*broken <= len(s.rows) || slices.ContainsFunc(values, (*field).binary) {
		return values
	}
	slices.SortFunc(all, inFileOrder)
	return all
}

func valueOf(row grid.Row, f *field) float64 {
	value, _ := grid.Parse(row.Cells[f.at])
	return value
}

func spanOf(row grid.Row, values []*field) (low, high, sum float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, f := range values {
		value := valueOf(row, f)
		low, high, sum = min(low, value), max(high, value), sum+value
	}
	return low, high, sum
}
