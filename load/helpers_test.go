package load_test

import (
	"slices"
	"strconv"

	"github.com/overfit/overfit/matrix"
)

// cellsOf writes a table out as wide rows under a header.
func cellsOf(table *matrix.Table) [][]string {
	rows := [][]string{{"item"}}
	for i := range table.Items() {
		rows = append(rows, []string{table.ID(i)})
	}
	add := func(name string, cells []string) {
		for i, cell := range slices.Concat([]string{name}, cells) {
			rows[i] = append(rows[i], cell)
		}
	}
	if table.Groups() != nil {
		add("group", table.Groups())
	}
	if table.Strata() != nil {
		add("stratum", table.Strata())
	}
	for j := range table.Candidates() {
		cells := make([]string, table.Items())
		for i := range cells {
			cells[i] = strconv.FormatFloat(table.Score(i, j), 'g', -1, 64)
		}
		add(table.Name(j), cells)
	}
	return rows
}
