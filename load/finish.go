package load

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/matrix"
)

// finish turns the sheet into a table.
func (l *loader) finish() (*Input, error) {
	if len(l.columns) == 0 && l.noScores != nil {
		return nil, l.noScores
	}
	table, err := l.table()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.input.Source, err)
	}
	l.input.Table = table
	l.account()
	return &l.input, nil
}

func (l *loader) table() (*matrix.Table, error) {
	if err := l.finishLogs(); err != nil {
		return nil, err
	}
	if err := l.selectColumns(); err != nil {
		return nil, err
	}
	kept, err := l.settleMissing()
	if err != nil {
		return nil, err
	}
	spec := matrix.Spec{Items: l.count(), Columns: make([]matrix.Column, len(l.columns))}
	if l.unnamed == 0 {
		if !l.take(spec.Items * int(unsafe.Sizeof(""))) {
			return nil, l.err
		}
		spec.IDs = make([]string, spec.Items)
		for item := range spec.IDs {
			spec.IDs[item] = l.id(item)
		}
	}
	if spec.Groups, err = l.labelsOf(&l.groups, l.options.GroupPattern, "group", "--group-pattern"); err != nil {
		return nil, err
	}
	if spec.Strata, err = l.labelsOf(&l.strata, l.options.StratifyPattern, "stratum", "--stratify-pattern"); err != nil {
		return nil, err
	}
	if l.options.Group != "" && spec.Groups == nil || l.options.Stratify != "" && spec.Strata == nil {
		return nil, errors.New("it has no column of groups or strata: take them from the item ids with --group-pattern or --stratify-pattern")
	}
	for j, c := range l.columns {
		if spec.Columns[j] = l.complete(c); l.err != nil {
			return nil, l.err
		}
	}
	table, err := matrix.New(spec)
	if err == nil && kept != nil {
		table, err = table.Rows(kept)
	}
	if level := l.options.Threshold; err == nil && level != nil && table.Graded() {
		// The mean of repeats may fall short of a level by its rounding alone.
		const rounding = 1e-12
		score, _ := mapping{l.options.scale(), l.errors}.number(*level)
		table, err = table.Threshold(score - rounding)
	}
	return table, err
}

// complete gives a column its final form, in which a missing cell is wrong.
func (l *loader) complete(c *column) matrix.Column {
	items := l.count()
	if l.expected = items; !l.span(c, items-1) || c.sums != nil && !l.widen(c, items) {
		return matrix.Column{}
	}
	if c.sums != nil {
		for item := range c.extra {
			c.sums[item] = c.score(item)
		}
		return matrix.Column{Name: c.name, Scores: c.sums[:items]}
	}
	if c.seen != nil || c.dense < items {
		for word := range c.wrong {
			c.wrong[word] |= ^c.covered(word) & l.existing(word)
		}
	}
	return matrix.Column{Name: c.name, Errors: c.wrong}
}

// existing returns a word of the set of all items.
func (l *loader) existing(word int) uint64 { return (&column{dense: l.count()}).covered(word) }

// selectColumns names the candidates, and drops those that are empty or ignored.
func (l *loader) selectColumns() error {
	ignored := func(c *column) bool { return l.ignores(c.name) }
	l.columns = slices.DeleteFunc(l.columns, ignored)
	nameColumns(l.columns)
	l.columns = slices.DeleteFunc(l.columns, ignored)
	for _, pattern := range l.options.Ignore {
		// A script may turn these defaults off without knowing whether they apply.
		if !l.used[pattern] && !slices.Contains([]string{"group", "cluster", "stratum"}, pattern) {
			return fmt.Errorf("--ignore %s matches no column, candidate or file: check its spelling", quote(pattern))
		}
	}
	if len(l.columns) == 0 || l.count() == 0 {
		return errors.New("no scores are left: the table needs at least one item and one candidate")
	}
	return nil
}

// nameColumns makes the names differ, by as little as it takes.
func nameColumns(columns []*column) {
	for _, rename := range []func(namesakes []*column){addTraits, addLabels, addNumbers, addNumbers} {
		first := make(map[string]int, len(columns))
		namesakes := map[int][]*column{}
		for j, c := range columns {
			if earlier, taken := first[c.name]; taken {
				namesakes[earlier] = append(namesakes[earlier], c)
			} else {
				first[c.name] = j
			}
		}
		if len(namesakes) == 0 {
			return
		}
		for j, later := range namesakes {
			rename(append([]*column{columns[j]}, later...))
		}
	}
}

func addTraits(namesakes []*column) {
	trait := func(c *column, k int) string { return append(c.traits[min(k, len(c.traits)):], "")[0] }
	shown := make([][]string, len(namesakes))
	for k := 0; slices.ContainsFunc(namesakes, func(c *column) bool { return k < len(c.traits) }); k++ {
		if slices.ContainsFunc(namesakes, func(c *column) bool { return trait(c, k) != trait(namesakes[0], k) }) {
			for j, c := range namesakes {
				if trait(c, k) != "" {
					shown[j] = append(shown[j], trait(c, k))
				}
			}
		}
	}
	for j, c := range namesakes {
		if shown[j] != nil {
			c.name += " (" + strings.Join(shown[j], "; ") + ")"
		}
	}
}

func addLabels(namesakes []*column) {
	if !slices.ContainsFunc(namesakes, func(c *column) bool { return c.label != namesakes[0].label }) {
		return
	}
	for _, c := range namesakes {
		if c.generic {
			c.name = c.label
		} else {
			c.name += " (" + c.label + ")"
		}
	}
}

func addNumbers(namesakes []*column) {
	for j, c := range namesakes[1:] {
		c.name += "#" + strconv.Itoa(j+2)
	}
}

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
	}
	count := "1 cell is missing, for "
	if cells > 1 {
		count = fmt.Sprintf("%s cells are missing, in %s and %s, first for ",
			text.Number(cells), text.Count(gaps.Count(), "item"), text.Count(len(lacking), "candidate"))
	}
	return errors.New(count + where + ": say what to do with --missing wrong|drop-items|drop-candidates")
}

func namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for j, c := range columns {
		names[j] = c.name
	}
	return names
}

// account completes the reading.
func (l *loader) account() {
	scale, meaning, bound := l.options.scale(), "correct", "least"
	if l.errors {
		meaning, bound = "error", "most"
	}
	first := "1 = " + meaning
	switch {
	case l.options.Threshold != nil && l.meaning == "":
		first = fmt.Sprintf("At %s %v = correct", bound, *l.options.Threshold)
	case scale != unitScale:
		first = fmt.Sprintf("Ratings from %v to %v, where %[2]v = %s", scale.Low, scale.High, meaning)
	}
	l.input.Reading = slices.Insert(l.input.Reading, 0, cmp.Or(l.meaning, first))
	if l.repeats > 0 {
		l.say("%s averaged", text.Count(l.repeats, "repeat"))
	}
	if len(l.ignored) > 0 {
		l.say("Ignored: %s", list(l.ignored))
	}
	if l.doubtful != "" {
		l.warn("runs_paired", "Several runs of %s cover different items, and were joined in the order of their files. "+
			"Check the result with overfit convert.", quote(l.doubtful))
	}
	const few = 6
	if reading := l.input.Reading; len(reading) > few+2 {
		tail := len(reading) - 2
		l.input.Reading = slices.Concat(reading[:few-1], []string{fmt.Sprintf("and %d more such choices", tail-few+1)}, reading[tail:])
	}
}
