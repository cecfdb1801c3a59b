package learn

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/overfit/overfit/load"
)

// A role is the use that a column seems to have.
type role int

const (
	informs    role = iota
	constant        // one value, or none
	identifies      // a different word in nearly every row, or a number under a name such as id
	counts          // looks like a row number, which a lone coordinate may do too
)

// A column holds the features that one column of a grid gives.
type column struct {
	index    int
	role     role
	features []Feature
	values   [][]float64 // by feature, then item
	stray    int         // the first item with text among numbers, or -1
}

// fewRows is the number of rows below which distinct values are no sign of an id.
const fewRows = 20

func (r *reader) parse(j int) column {
	cells := r.cells(j)
	c := column{index: j, features: []Feature{{Name: r.name(j)}}, stray: -1}
	values, stray, numeric := parseNumbers(withoutUnit(cells))
	if numeric {
		c.stray = stray
	} else {
		c.features[0].Categories, values = categorize(cells)
	}
	c.values = [][]float64{values}

	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	present, whole := len(known), !slices.ContainsFunc(known, func(x float64) bool { return x != math.Trunc(x) })
	ascending := slices.IsSorted(known)
	slices.Sort(known)
	known = slices.Compact(known)
	distinct := len(known)
	mostlyDistinct := 10*distinct >= 9*present
	switch {
	case distinct == 0 || distinct == 1 && present == len(values):
		c.role = constant
	case !numeric && 2*distinct > present && c.spell(cells):
	case mostlyDistinct && r.Header != nil && idName().MatchString(r.Header[j]),
		mostlyDistinct && !numeric && present >= fewRows:
		c.role = identifies
	case numeric && whole && distinct == len(values) && distinct >= fewRows &&
		(ascending && j == 0 || known[distinct-1]-known[0] == float64(distinct-1)):
		c.role = counts
	}
	return c
}

// idName includes what pandas and the reader call a first column without a name.
var idName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(.*[ _.-])?(id|uuid)|id[ _.-].*|index|idx|row|unnamed: 0|column 1)$|[a-z]I[dD]$`)
})

func isMissing(cell string) bool {
	if len(cell) > len("<na>") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "?", "na", "n/a", "<na>", "#n/a", "nan", "null":
		return true
	}
	return false
}

func isNumber(cell string) bool {
	_, ok := load.ParseNumber(cell)
	return ok
}

var grouped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`) })

// withoutUnit strips a currency sign or a unit that every cell has, as in $12 or
// 5.1 cm. It also gives full-width digits their usual form.
func withoutUnit(cells []string) []string {
	bare := make([]string, len(cells))
	unit, uniform := "", true
	for i, cell := range cells {
		if bare[i] = norm.NFKC.String(cell); !uniform || isMissing(cell) {
			continue
		}
		number := trimUnit(bare[i])
		own := strings.Replace(bare[i], number, "", 1)
		unit = cmp.Or(unit, own)
		uniform = own != "" && own == unit && number != "" && strings.Trim(number, "0123456789+-.,") == ""
	}
	for i := 0; uniform && i < len(bare); i++ {
		if !isMissing(bare[i]) {
			bare[i] = trimUnit(bare[i])
		}
	}
	return bare
}

func trimUnit(cell string) string {
	cell = strings.TrimLeftFunc(cell, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) })
	return strings.TrimRightFunc(cell, func(r rune) bool { return !unicode.IsDigit(r) })
}

// parseNumbers reports whether a column is numeric. Text among numbers, such as
// "unknown", is missing if it is rare or all alike, and stray is its first item.
func parseNumbers(cells []string) (values []float64, stray int, numeric bool) {
	// Decimal commas would not all have exactly three digits after them.
	thousands := !slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, ",") && !grouped().MatchString(cell) }) &&
		slices.ContainsFunc(cells, func(cell string) bool { return isNumber(cell) != strings.Contains(cell, ",") && !isMissing(cell) })
	values, stray = make([]float64, len(cells)), -1
	const manyNumbers = 10
	words, alike, numbers := 0, true, map[float64]bool{}
	for i, cell := range cells {
		if thousands {
			cell = strings.ReplaceAll(cell, ",", "")
		}
		value, ok := load.ParseNumber(cell)
		switch {
		case ok && len(numbers) < manyNumbers:
			numbers[value] = true
		case !ok:
			if value = math.NaN(); !isMissing(cell) {
				if words++; stray < 0 {
					stray = i
				}
				alike = alike && strings.EqualFold(cells[i], cells[stray])
			}
		}
		values[i] = value
	}
	return values, stray, words == 0 || len(numbers) == manyNumbers && (alike || 10*words <= len(cells))
}

// categorize lists the distinct cells in order, numbers first, and gives each
// cell its index. Letter case and the spelling of a number make no difference.
func categorize(cells []string) (names []string, values []float64) {
	type key struct {
		word   string
		number float64
	}
	keys, spelling := map[string]key{}, map[key]string{}
	for _, cell := range cells {
		if _, seen := keys[cell]; seen || isMissing(cell) {
			continue
		}
		k := key{word: strings.ToLower(norm.NFKC.String(cell))}
		if number, ok := load.ParseNumber(cell); ok {
			k = key{number: number}
		}
		if keys[cell] = k; spelling[k] == "" {
			spelling[k] = cell
		}
	}
	index := map[key]int{}
	for i, k := range slices.SortedFunc(maps.Keys(spelling), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.word, b.word), cmp.Compare(a.number, b.number))
	}) {
		index[k], names = i, append(names, spelling[k])
	}
	values = make([]float64, len(cells))
	for i, cell := range cells {
		values[i] = math.NaN()
		if k, known := keys[cell]; known {
			values[i] = float64(index[k])
		}
	}
	return names, values
}

// spell makes a feature of each letter, and reports true, if the cells are long
// words of one length over an alphabet as small as those of DNA and proteins.
func (c *column) spell(cells []string) bool {
	const shortest, mostLetters = 8, 22
	length, present, alphabet := 0, 0, map[rune]bool{}
	for _, cell := range cells {
		if isMissing(cell) {
			continue
		}
		present++
		if length = cmp.Or(length, len(cell)); len(cell) != length || length < shortest {
			return false
		}
		for _, letter := range strings.ToLower(cell) {
			if alphabet[letter] = true; (letter < 'a' || letter > 'z') && letter != '-' || len(alphabet) > mostLetters {
				return false
			}
		}
	}
	if length*len(cells) > load.MaxGridCells || present < 2 {
		return false
	}
	name, letters := c.features[0].Name, make([]string, len(cells))
	c.features, c.values = nil, nil
	for position := range length {
		for i, cell := range cells {
			if letters[i] = ""; !isMissing(cell) {
				letters[i] = cell[position : position+1]
			}
		}
		categories, values := categorize(letters)
		c.features = append(c.features, Feature{name + "[" + strconv.Itoa(position+1) + "]", categories})
		c.values = append(c.values, values)
	}
	return true
}
