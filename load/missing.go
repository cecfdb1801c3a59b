package load

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/matrix"
)

// settleMissing applies the rule for missing cells. It returns the items to
// keep, or nil for all.
func (l *loader) settleMissing() ([]int, error) {
	var cells int64
	var lacking []*column
	gaps := matrix.NewBits(l.count())
	for _, c := range l.columns {
		if more := l.findGaps(c, gaps); more > 0 {
			cells, lacking = cells+more, append(lacking, c)
		}
	}
	if cells == 0 {
		return nil, nil
	}
	switch l.options.Missing {
	case MissingWrong:
		l.say("%s counted as wrong", text.Count(cells, "missing cell"))
		return nil, nil
	case MissingDropCandidates:
		l.columns = slices.DeleteFunc(l.columns, func(c *column) bool { return l.findGaps(c, gaps) > 0 })
		if len(l.columns) == 0 {
			return nil, errors.New("every candidate has a missing cell: pass --missing drop-items or wrong")
		}
		l.say("Dropped %s with missing cells: %s", text.Count(len(lacking), "candidate"), list(namesOf(lacking)))
		return nil, nil
	case MissingDropItems:
		var kept []int
		for item := range l.count() {
			if !gaps.Has(item) {
				kept = append(kept, item)
			}
		}
		if kept == nil {
			return nil, errors.New("every item has a missing cell: check that the ids agree, or pass --missing drop-candidates or wrong")
		}
		l.say("Dropped %s with missing cells", text.Count(gaps.Count(), "item"))
		return kept, nil
	}
	return nil, l.missingError(cells, gaps, lacking)
}

// findGaps adds the items on which a column lacks a score to a set, and counts them.
func (l *loader) findGaps(c *column, gaps matrix.Bits) (count int64) {
	if c.holes == nil && (c.closed || c.seen == nil && c.dense >= l.count()) {
		return 0
	}
	for word := range gaps {
		gap := l.existing(word) &^ c.scored(word)
		gaps[word], count = gaps[word]|gap, count+int64(bits.OnesCount64(gap))
	}
	return count
}

func (l *loader) missingError(cells int64, gaps matrix.Bits, lacking []*column) error {
	word := slices.IndexFunc(gaps, func(gap uint64) bool { return gap != 0 })
	bit := bits.TrailingZeros64(gaps[word])
	c := lacking[slices.IndexFunc(lacking, func(c *column) bool { return c.scored(word)>>bit&1 == 0 })]
	id := l.id(64*word + bit)
	where := fmt.Sprintf("item %s of candidate %s", quote(id), quote(c.name))
	if place, known := l.places[c]; known && place.item == 64*word+bit {
		where += " (" + place.text + ")"
	} else if other := cmp.Or(lookalike(id, l.count(), l.id), lookalike(c.name, len(lacking), func(j int) string { return lacking[j].name })); other != "" {
		where += " (is " + quote(other) + " another spelling?)"
	} else if k := slices.IndexFunc(l.columns, func(other *column) bool { return other.scored(word)>>bit&1 != 0 }); k >= 0 && !c.overlaps(l.columns[k]) {
		return fmt.Errorf("candidate %s has none of the items of %s, such as %s: check that the ids agree, name their column with --item, "+
			"or leave out with --ignore what is no candidate", quote(c.name), quote(l.columns[k].name), quote(id))
	}
	count := "1 cell is missing, for "
	if cells > 1 {
		count = fmt.Sprintf("%s cells are missing, in %s and %s, first for ",
			text.Number(cells), text.Count(gaps.Count(), "item"), text.Count(len(lacking), "candidate"))
	}
	return errors.New(count + where + ": say what to do with --missing wrong|drop-items|drop-candidates")
}

// existing returns a word of the set of all items.
func (l *loader) existing(word int) uint64 { return (&column{dense: l.count()}).covered(word) }
