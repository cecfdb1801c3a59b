package learn

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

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

	namedID := r.Header != nil && idName().MatchString(r.Header[j])
	fractional := slices.IndexFunc(values, func(x float64) bool { return math.Abs(x-math.Trunc(x)) > 0 })
	if fractional >= 0 && !namedID && slices.ContainsFunc(values, func(x float64) bool { return x != values[fractional] }) {
		return c // a measurement, which need not be sorted to tell
	}
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	present, ascending := len(known), slices.IsSorted(known)
	slices.Sort(known)
	known = slices.Compact(known)
	distinct := len(known)
	mostlyDistinct := 10*distinct >= 9*present
	switch {
	case distinct == 0 || distinct == 1 && present == len(values):
		c.role = constant
	case !numeric && 2*distinct > present && c.spell(cells):
	case mostlyDistinct && (namedID || !numeric && present >= fewRows):
		c.role = identifies
	case numeric && fractional < 0 && distinct == len(values) && distinct >= fewRows &&
		(ascending && j == 0 || known[distinct-1]-known[0] == float64(distinct-1)):
		c.role = counts
	}
	return c
}

// idName includes what pandas and the reader call a first column without a name.
var idName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(.*[ _.-])?(id|uuid)|id[ _.-].*|index|idx|row|unnamed: 0|column 1)$|[a-z]I[dD]$`)
})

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
