package load

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/overfit/overfit/load/internal/grid"
)

// missing is the score of a cell that has none.
var missing = math.NaN()

// A mapping turns the values of a file into scores.
type mapping struct {
	Scale
	errors bool // a high value is bad
}

// mapping returns the one for a column, which may be named as a loss.
func (l *loader) mapping(namedAsLoss bool) mapping {
	m := mapping{l.options.scale(), l.options.Cells == CellsError || l.options.Cells == "" && namedAsLoss}
	l.errors = l.errors || m.errors
	return m
}

// score returns what a cell scores, or [missing].
func (m mapping) score(cell string) (float64, error) {
	value, kind := grid.Parse(cell)
	switch kind {
	case grid.Blank:
		return missing, nil
	case grid.Text:
		return 0, fmt.Errorf("%s is no score: write 1 or 0, or a number between them, or leave the column out with --ignore", quote(cell))
	case grid.Verdict:
		return value, nil
	case grid.Number:
		if comma := len(cell) - len(",000"); m.High >= 1000 && comma > 0 && cell[comma] == ',' && cell[0] != '0' {
			return 0, fmt.Errorf("the comma in %s may mark decimals or thousands: write the number without it", quote(cell))
		}
	default: // a percentage or a truth value brings its own scale
		m.Scale = unitScale
	}
	return m.number(value)
}

func (m mapping) number(value float64) (float64, error) {
	if value > 0 && value <= 1 && m == (mapping{Scale: unitScale}) {
		return value, nil
	}
	const rounding = 1e-9 // a sum of shares may pass 1 by a hair
	score := (value - m.Low) / (m.High - m.Low)
	if score < -rounding || score > 1+rounding {
		return 0, fmt.Errorf("%v is no score, since it is not between %v and %v: mend it, "+
			"or pass --scale LOW:HIGH for ratings, --label COLUMN for predictions or --ignore COLUMN", value, m.Low, m.High)
	}
	if score = min(max(score, 0), 1); m.errors {
		score = 1 - score
	}
	if m.errors || m.Scale != unitScale {
		score = grid.Tidy(score)
	}
	return score, nil
}

// value is the inverse of number.
func (m mapping) value(score float64) float64 {
	if m.errors {
		score = 1 - score
	}
	return m.Low + score*(m.High-m.Low)
}

// IsAbsent reports whether a cell of classes is missing. Marks such as "none"
// and "-" are not, since they name classes too.
func IsAbsent(cell string) bool {
	if len(cell) > len("<na>") && cell[0] == '#' { // a spreadsheet's error
		_, kind := grid.Parse(cell)
		return kind == grid.Blank
	}
	if len(cell) > len("<na>") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null":
		return true
	}
	return false
}

// sameClass compares a prediction with a label, as values where both are: 1.0 is 1.
func sameClass(prediction, label string) bool {
	if prediction == label {
		return true
	}
	x, kind := grid.Parse(prediction)
	y, labelKind := grid.Parse(label)
	switch {
	case kind == grid.Number && labelKind == grid.Number:
		return x == y
	case kind >= grid.Number && labelKind >= grid.Number && !isLetter(prediction) && !isLetter(label):
		return x == y
	}
	return strings.EqualFold(plainClass(prediction), plainClass(label))
}

// plainClass also narrows the full-width letters and digits of East Asian keyboards.
func plainClass(cell string) string {
	if utf8.RuneCountInString(cell) == len(cell) {
		return cell
	}
	return width.Fold.String(canonical(cell))
}

// isLetter finds a class such as N or F, which need not mean no or false.
func isLetter(cell string) bool { return len(cell) == 1 && cell[0] > '9' }

// predictionScore scores a prediction. A threshold makes it a probability of the class 1.
func predictionScore(prediction, label string, threshold *float64) (float64, error) {
	if IsAbsent(prediction) || IsAbsent(label) {
		return missing, nil
	}
	if threshold != nil {
		chance, kind := grid.Parse(prediction)
		if kind < grid.Number {
			return 0, fmt.Errorf("%s is no probability: write a number, or leave the column out with --ignore", quote(prediction))
		}
		if prediction = "0"; chance >= *threshold {
			prediction = "1"
		}
	}
	if sameClass(prediction, label) {
		return 1, nil
	}
	return 0, nil
}
