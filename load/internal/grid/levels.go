package grid

import (
	"cmp"
	"slices"
	"strings"
)

// readLevels takes in a second level of the header, as a pivot table has, where
// the names of the first repeat. It lies just above that row, or below it.
func (t *Table) readLevels(above []Row) {
	// Below its levels of columns, pandas names the index in a row of its own.
	namesIndex := func(k int) bool {
		return k+1 < len(t.replay) && len(t.Names) > 2 && filledWidth(t.replay[k].Cells) == 1 && t.options.IsName(t.replay[k].Cells[0])
	}
	levels := len(above) > 0
	if hasRepeat(t.Names) && len(t.replay) > 1 {
		below := t.replay[0].Cells
		isLevel := !hasValue(t.replay[0]) && hasValue(t.replay[len(t.replay)-1]) || namesIndex(1) || t.Names[0] == "" && below[0] == ""
		switch {
		case levels && filledWidth(above[len(above)-1].Cells) > 2 && t.stack(above[len(above)-1].Cells, t.Names):
		case isLevel && filledWidth(below) == len(t.Names) && t.stack(t.Names, below):
			t.replay, levels = t.replay[1:], true
		}
	}
	if levels && namesIndex(0) {
		t.Names[0], t.replay = t.replay[0].Cells[0], t.replay[1:]
	}
}

// stack joins two levels into names such as gpt/cot, if that makes them distinct.
// An upper name reaches over the empty cells of a merged range.
func (t *Table) stack(upper, lower []string) bool {
	upper, names := Pad(slices.Clone(upper), len(lower)), slices.Clone(lower)
	first := 1 // the column of ids
	if upper[0] == upper[1] {
		first = 0
	} else if names[0] = cmp.Or(lower[0], upper[0]); upper[0] != lower[0] && t.options.IsName(upper[0]) && t.options.IsName(lower[0]) {
		names[0] = "" // each names its level
	}
	for j := first + 1; j < len(upper); j++ {
		upper[j] = cmp.Or(upper[j], upper[j-1])
	}
	if slices.Min(upper[first:]) != slices.Max(upper[first:]) {
		for j := first; j < len(names); j++ {
			if upper[j] != names[j] { // or else one cell spans both levels
				names[j] = strings.Trim(upper[j]+"/"+names[j], "/")
			}
		}
	}
	if hasRepeat(names) {
		return false
	}
	t.Names, t.Notes = names, append(t.Notes, "The header has two levels")
	return true
}

func hasRepeat(names []string) bool {
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	slices.Sort(named)
	return len(slices.Compact(named)) < len(named)
}
