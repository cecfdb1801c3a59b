package load

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// readRows holds back the rows that could close the table, such as totals,
// until it is known whether ordinary rows follow.
func (r *rowReader) readRows() error {
	const mostHeld = 10
	var held []grid.Row
	for {
		row, err := r.table.Next()
		if err == io.EOF {
			return r.release(held, true)
		}
		if err != nil {
			return err
		}
		width := len(row.Cells)
		if r.parse(row) == nil && !r.mayClose(row) && held == nil {
			if err := r.commit(row); err != nil {
				return r.at(row, err)
			}
			continue
		}
		row.Unpack(r.focus)
		row.Cells = row.Cells[:width]
		held = append(held, row.Clone())
		if len(held) > mostHeld || r.parse(row) == nil && !r.mayClose(row) {
			if err := r.release(held, false); err != nil {
				return err
			}
			held = nil
		}
	}
}

func (r *rowReader) release(held []grid.Row, atEnd bool) error {
	for i, row := range held {
		if r.sumsUp(row, false) || atEnd && !slices.ContainsFunc(held[i:], func(later grid.Row) bool { return !r.sumsUp(later, true) }) {
			r.say("Skipped %s %d, which sums up the table", r.table.Unit, row.Line)
			continue
		}
		err := r.parse(&row)
		if err == nil {
			err = r.commit(&row)
		}
		if err != nil {
			return r.at(&row, err)
		}
	}
	return nil
}

func (r *rowReader) at(row *grid.Row, err error) error {
	return &grid.LineError{Unit: r.table.Unit, Line: row.Line, Err: err}
}

// mayClose reports whether a row that parses could still be one of totals.
func (r *rowReader) mayClose(row *grid.Row) bool {
	for _, f := range r.keys {
		if isSummary(row.Cells[f.at]) != noSummary {
			return true
		}
	}
	return r.binary && r.packed == nil && r.block != nil && slices.ContainsFunc(r.scores, isFraction)
}

// sumsUp reports whether a row that was held back is no item: a total, a mean
// or a footnote. Its name or its arithmetic must show it.
func (r *rowReader) sumsUp(row grid.Row, atEnd bool) bool {
	if r.rows == 0 {
		return false
	}
	if len(row.Cells) == 1 && len(r.fields) > 1 {
		return atEnd && (strings.Count(row.Cells[0], " ") >= 2 || strings.HasPrefix(row.Cells[0], "# "))
	}
	cells := append(slices.Clone(row.Cells), make([]string, max(0, len(r.fields)-len(row.Cells)))...)
	named := isSummary(cells[0])
	for _, f := range r.keys {
		if named = max(named, isSummary(cells[f.at])); cells[f.at] == "" {
			named = max(named, maybeSummary)
		}
	}
	odd := slices.ContainsFunc(r.values, func(f *field) bool {
		value, kind := grid.Parse(cells[f.at])
		return kind == grid.Percent || kind == grid.Text && r.label == nil || kind == grid.Number && value != 0 && value != 1
	})
	switch {
	case !atEnd:
		return named == sureSummary && odd
	case named != noSummary && odd, named == sureSummary && !r.long():
		return true
	}
	// Under a name in another language, only the arithmetic shows it. An id with a digit is no such name.
	numbered := slices.ContainsFunc(r.keys, func(f *field) bool { return strings.ContainsAny(cells[f.at], "0123456789") })
	suspect := named != noSummary || odd && !numbered && r.rows >= 3 && len(r.values) >= 2
	return suspect && r.block != nil && r.label == nil && r.addsUp(cells)
}

// addsUp reports whether a row holds the sums of the columns so far, or their
// means to the digits shown.
func (r *rowReader) addsUp(cells []string) bool {
	r.block.flush()
	sums, means := true, true
	for k, f := range r.values {
		mean := 0.0
		for item := range r.count() {
			mean += r.fresh[k].score(item) / float64(r.rows)
		}
		mean = r.mapping.value(mean)
		value, kind := grid.Parse(cells[f.at])
		decimals := 2
		if point := strings.IndexAny(cells[f.at], ".,"); point >= 0 {
			decimals = max(decimals, len(cells[f.at])-point-1)
		}
		slack := 0.5*math.Pow10(-min(decimals, 6)) + 1e-9
		sums = sums && math.Abs(value-mean*float64(r.rows)) <= slack
		if means = means && math.Abs(value-mean) <= slack; kind < grid.Number || !sums && !means {
			return false
		}
	}
	return true
}
