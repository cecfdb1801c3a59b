package load

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/overfit/overfit/load/internal/grid"
)

// readArray reads an array in which every cell is a score, a word at a time.
func (l *loader) readArray(array *grid.Array) error {
	if l.several {
		return errNoIDs
	}
	items, candidates := array.Rows, array.Columns
	if l.options.Transpose {
		items, candidates = candidates, items
	}
	if err := cmp.Or(checkSize(items, candidates), array.Short); err != nil {
		return err
	}
	l.unnamed, l.expected = items, items
	if err := l.readRuns(array); err != nil {
		return err
	}
	labels, err := array.Labels()
	if err != nil {
		return err
	}
	return l.labelArray(labels)
}

func (l *loader) readRuns(array *grid.Array) error {
	m := l.mapping(false)
	_, cells := array.Shape()
	if m.Scale == unitScale {
		array.Focus(grid.Focus{To: cells})
	}
	byCandidate := array.ByColumn != l.options.Transpose
	rows := &block{sheet: &l.sheet}
	var values []float64
	for run := 0; l.err == nil; run++ {
		ones, numbers, err := array.NextValues(values[:0])
		if err == io.EOF {
			rows.flush()
			break
		}
		if err != nil {
			return err
		}
		// The shape may be false, so a column waits for its first cell.
		for len(l.fresh) <= run && byCandidate || len(l.fresh) < cells && !byCandidate {
			l.newColumn(identity{name: strconv.Itoa(len(l.fresh))})
		}
		rows.columns = l.fresh
		place := func(k int) (item, candidate int) {
			if byCandidate {
				return k, run
			}
			return run, k
		}
		gaps := false
		values = numbers
		for k, value := range values {
			if values[k], err = m.number(value); err != nil {
				item, candidate := place(k)
				return fmt.Errorf("item %d, candidate %d (both counted from 0): %w", item, candidate, err)
			}
			gaps = gaps || value != value
		}
		switch {
		case ones != nil && byCandidate:
			l.addRun(l.fresh[run], l.unnamed, ones, m.errors)
		case ones != nil:
			rows.addBits(run, ones, m.errors)
		case gaps:
			rows.flush()
			for k, score := range values {
				item, candidate := place(k)
				l.add(l.fresh[candidate], item, score)
			}
		case byCandidate:
			for first := 0; first < len(values); first += 64 {
				l.addScores(l.fresh[run], first, values[first:min(first+64, len(values))])
			}
		default:
			rows.addScores(run, values)
		}
	}
	return l.err
}

func (l *loader) labelArray(labels grid.Labels) error {
	items := l.unnamed
	for _, names := range [][]string{labels.Items, labels.Groups, labels.Strata} {
		if names != nil && len(names) != items {
			return fmt.Errorf("the array has %d items, and a list after it has %d names: give one per item", items, len(names))
		}
	}
	if labels.Candidates == nil {
		l.say("Candidates are numbered from 0")
	} else if len(labels.Candidates) != len(l.fresh) {
		return fmt.Errorf("the array has %d candidates, and %d are named after it: give a name to each", len(l.fresh), len(labels.Candidates))
	}
	for j, name := range labels.Candidates {
		l.fresh[j].name = name
	}
	for item, id := range labels.Items {
		if l.unnamed = 0; l.find("", id) != item {
			return fmt.Errorf("the item id %s occurs twice after the array: give each row its own, or write a long table", quote(id))
		}
	}
	for item, group := range labels.Groups {
		l.groups.set(item, group)
	}
	for item, stratum := range labels.Strata {
		l.strata.set(item, stratum)
	}
	return nil
}
