package grid

import (
	"math"
	"strconv"
	"strings"
)

// A Kind is what the text of a cell spells.
type Kind uint8

// The kinds of cell. Those from Number on have a value.
const (
	Blank   Kind = iota // nothing, or a mark for a missing value
	Text                // anything that has no value
	Number              // with a decimal point or comma
	Percent             // its value is the share
	Truth               // true or false, yes or no
	Verdict             // pass or fail: a word that says which outcome is good
)

// Parse returns the kind of a trimmed cell, and its value if it has one.
func Parse(cell string) (float64, Kind) {
	if len(cell) == 1 && cell[0]-'0' <= 9 {
		return float64(cell[0] - '0'), Number
	}
	if cell == "" {
		return 0, Blank
	}
	if value, ok := number(cell); ok {
		return value, Number
	}
	if digits, ok := strings.CutSuffix(cell, "%"); ok {
		if value, ok := number(strings.TrimSpace(digits)); ok {
			return Tidy(value / 100), Percent
		}
	}
	if len(cell) > len("#getting_data") {
		return 0, Text
	}
	if value, kind := word(cell); kind != Text {
		return value, kind
	}
	return word(strings.ToLower(cell))
}

// Tidy removes the rounding error of arithmetic on a short decimal, so that
// 1 - 0.7 is 0.3.
func Tidy(x float64) float64 {
	if short := math.Round(x*1e12) / 1e12; math.Abs(short-x) < 3e-16 {
		return short
	}
	return x
}

// word knows lower case, and the spellings of Python and Excel, which are the
// most frequent. Excel saves truth values in the language of its user.
func word(cell string) (float64, Kind) {
	switch cell {
	case "true", "True", "TRUE", "yes", "y", "t", "wahr", "vrai", "verdadero", "vero", "истина":
		return 1, Truth
	case "false", "False", "FALSE", "no", "n", "f", "falsch", "faux", "falso", "ложь":
		return 0, Truth
	case "pass", "passed", "correct", "right", "success", "solved", "resolved", "ok", "✓", "✔", "✔️", "✅":
		return 1, Verdict
	case "fail", "failed", "incorrect", "wrong", "failure", "unsolved", "unresolved", "✗", "✘", "❌":
		return 0, Verdict
	case "na", "n/a", "<na>", "nan", "-nan", "null", "none", "?", "-", "--", "–", "—", ".",
		"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return 0, Blank
	}
	return 0, Text
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// number reads a finite decimal. Up to 15 digits and their power of ten are
// exact in a float64, so that one division rounds correctly.
func number(cell string) (float64, bool) {
	if len(cell) >= len(powersOfTen) && cell[:2] == "0." && !strings.Contains(cell, "_") { // a share with all its digits
		value, err := strconv.ParseFloat(cell, 64)
		return value, err == nil
	}
	whole, point, plain := 0, -1, len(cell) < len(powersOfTen)
	for i := range len(cell) {
		switch c := cell[i]; {
		case c-'0' <= 9:
			whole = 10*whole + int(c-'0')
		case (c == '.' || c == ',') && point < 0:
			point = i
		case c == '-' || c == '+' || i > 0 && (c == 'e' || c == 'E'):
			plain = false
		default:
			return 0, false
		}
	}
	switch {
	case cell == "" || point == len(cell)-1 && (point == 0 || cell[point] == ','):
		return 0, false
	case plain && point < 0:
		return float64(whole), true
	case plain:
		return float64(whole) / powersOfTen[len(cell)-1-point], true
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return value, err == nil
}
