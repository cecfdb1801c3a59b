package load

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// A rowReader moves the rows of a file into the sheet, as its layout says.
type rowReader struct {
	*survey
	*layout
	mapping
	focus    grid.Focus
	keys     []*field // the columns that say whose row it is
	unread   []*field // those without a name that were empty in the sample
	block    *block   // of a wide table
	names    index    // the candidates of a long or transposed table
	itemOf   []int    // per value of a transposed table
	ordered  bool     // those are the first items, in order
	binary   bool     // so far every score is 0 or 1
	rows     int
	numbered bool // the ids have digits, so that one without stands out
	tally    []tally
	moved    *field // a steady column that changed after the sample

	scopeText, keyText              joiner
	candidatesCounted, itemsCounted bool

	scores []float64 // of the row in hand, unless it is packed
	ones   []uint64
	packed []uint64 // the row's values as bits, if they all are
	gaps   bool     // a score is missing
	flip   bool     // those bits mark errors
}

func (l *loader) readTable(content *grid.File) error {
	options := l.options.gridOptions()
	options.Joined = l.several
	table, err := content.Table(options)
	if err == grid.ErrEmpty && l.options.listsSolved() {
		l.newListColumn()
		return nil
	}
	if err != nil {
		return err
	}
	s := newSurvey(l, table)
	if s.isList() {
		return s.readList()
	}
	y, err := s.lay()
	if err != nil {
		return err
	}
	r := &rowReader{survey: s, layout: y, mapping: l.mapping(y.loss), binary: true}
	if err := r.prepare(); err != nil {
		return err
	}
	repeats := l.repeats
	if err := r.readRows(); err != nil {
		return err
	}
	if r.conclude(); r.moved != nil && l.repeats > repeats && len(r.usual(roleRepeat, nil)) == 0 {
		return r.errToldApart(y, r.moved)
	}
	if r.long() && !l.several && l.options.Item == nil && len(r.fresh) > 1 && r.rows > 2*len(r.fresh) && r.rows == r.count() {
		return fmt.Errorf("no two rows share a value of %s, so it numbers the rows: name the column of item ids with --item", list(r.titles(r.item)))
	}
	return nil
}

func (r *rowReader) prepare() error {
	r.scores, r.ones = make([]float64, len(r.values)), make([]uint64, (len(r.values)+63)/64)
	r.keys = slices.Concat(r.item, r.candidate, r.variant)
	wordy := 0
	for _, row := range r.survey.rows {
		if !r.hasDigit(row.Cells) {
			wordy++
		}
	}
	r.numbered = wordy <= 3 && 2*wordy < len(r.survey.rows)
	r.focus.Used = make([]bool, len(r.fields))
	for _, f := range slices.Concat(r.keys, r.scope, r.steady, r.values, []*field{r.label, r.group, r.stratum}) {
		if f != nil {
			r.focus.Used[f.at] = true
		}
	}
	for _, f := range r.fields {
		if f.name == "" && f.filled == 0 && !r.focus.Used[f.at] {
			r.unread = append(r.unread, f)
		}
	}
	from, to := r.values[0].at, r.values[0].at+len(r.values)
	inRun := func(f *field) bool { return f != nil && f.at >= from && f.at < to }
	if slices.IsSortedFunc(r.values, inFileOrder) && r.values[len(r.values)-1].at == to-1 &&
		r.label == nil && r.Scale == unitScale && !slices.ContainsFunc(slices.Concat(r.keys, r.scope, []*field{r.group, r.stratum}), inRun) {
		r.focus.From, r.focus.To, r.focus.Shares = from, to, !r.mapping.errors
		r.findSpelling()
	}
	r.table.Focus(r.focus)
	if r.long() {
		return nil
	}
	titles := dropCommonKey(r.titles(r.values))
	if r.transposed {
		return r.prepareItems(titles)
	}
	if err := checkSize(max(1, r.table.Rows), len(titles)); err != nil {
		return err
	}
	r.fresh = slices.Grow(r.fresh, len(titles))
	for _, title := range titles {
		who := identity{name: title, family: title, label: r.file.label, generic: len(titles) == 1}
		if r.lone && r.several {
			who.name, who.family = r.file.label, ""
		}
		r.newColumn(who)
	}
	r.block, r.ids.expected = &block{sheet: &r.sheet, columns: r.fresh}, min(r.table.Expected, MaxItems)
	r.expected = max(r.count(), r.ids.expected+r.ids.expected/32)
	return nil
}

// findSpelling tells the reader how the sample writes 0 and 1, if by other than digits.
func (r *rowReader) findSpelling() {
	var spelling [2]string
	for _, row := range r.survey.rows {
		for _, cell := range row.Cells[r.focus.From:r.focus.To] {
			value, kind := grid.Parse(cell)
			if kind < grid.Number || value != 0 && value != 1 || kind == grid.Verdict && r.mapping.errors ||
				len(cell) > grid.MaxWord || strings.ContainsAny(cell, ", ") {
				return
			}
			if spelling[int(value)] = cell; spelling[0] != "" && spelling[1] != "" {
				if spelling != [2]string{"0", "1"} {
					r.focus.Zero, r.focus.One = spelling[0], spelling[1]
				}
				return
			}
		}
	}
}

func (r *rowReader) prepareItems(titles []string) error {
	if !r.table.Headed && r.several {
		return errNoIDs
	}
	r.ordered = true
	for k, title := range titles {
		item := k
		if r.table.Headed {
			item = r.find("", plainID(title))
		} else {
			r.unnamed++
		}
		r.itemOf, r.ordered = append(r.itemOf, item), r.ordered && item == k
	}
	r.expected = r.count()
	return nil
}

// dropCommonKey shortens scores.a and scores.b to a and b.
func dropCommonKey(titles []string) []string {
	key, _, _ := strings.Cut(titles[0], ".")
	if rolesByKey()[strings.TrimSuffix(keyOf(key), "s")]&(roleScore|rolePrediction|roleCandidate) == 0 || len(titles) == 1 ||
		slices.ContainsFunc(titles, func(title string) bool { return !strings.HasPrefix(title, key+".") }) {
		return titles
	}
	for k := range titles {
		titles[k] = titles[k][len(key)+1:]
	}
	return titles
}

// parse reads a row's values, and changes nothing else.
func (r *rowReader) parse(row *grid.Row) error {
	if err := r.table.Fit(row); err != nil {
		return err
	}
	if err := r.checkUnread(row); err != nil {
		return err
	}
	for _, f := range r.keys[:len(r.keys)-len(r.variant)] {
		if row.Cells[f.at] == "" {
			return grid.InColumn(quote(r.title(f)), r.explain(row, errors.New("the id or name is empty: fill it in, or delete the row")))
		}
	}
	if r.packed, r.flip = row.Ones, r.mapping.errors; r.packed != nil {
		return nil
	}
	if r.gaps = false; row.Shares != nil {
		copy(r.scores, row.Shares)
	} else if err := r.parseCells(row); err != nil {
		return err
	}
	if !r.gaps && packScores(r.ones, r.scores) {
		r.packed, r.flip = r.ones, false
	}
	return nil
}

func (r *rowReader) parseCells(row *grid.Row) error {
	plain := r.label == nil && r.mapping == mapping{Scale: unitScale}
	for k, f := range r.values {
		score, kind := grid.Parse(row.Cells[f.at])
		if !plain || kind < grid.Number || score > 1 || math.Signbit(score) {
			var err error
			if score, err = r.scoreOf(row, f); err != nil {
				return grid.InColumn(quote(r.title(f)), r.explain(row, err))
			}
			r.gaps = r.gaps || score != score
		}
		r.scores[k] = score
	}
	return nil
}

// packScores sets bit k of ones to score k, and reports whether each is 0 or 1.
func packScores(ones []uint64, scores []float64) bool {
	clear(ones)
	for k, score := range scores {
		bit := int(score)
		if float64(bit) != score {
			return false
		}
		ones[k>>6] |= uint64(bit) << (k & 63)
	}
	return true
}

func (r *rowReader) scoreOf(row *grid.Row, f *field) (float64, error) {
	switch {
	case r.label == nil:
		return r.mapping.score(row.Cells[f.at])
	case r.probabilities:
		return predictionScore(row.Cells[f.at], row.Cells[r.label.at], r.options.Threshold)
	}
	return predictionScore(row.Cells[f.at], row.Cells[r.label.at], nil)
}

// explain adds the likely cause to the fault of a first row without any score.
func (r *rowReader) explain(row *grid.Row, err error) error {
	if r.rows > 0 || len(r.values) < 2 || slices.ContainsFunc(r.values, func(f *field) bool {
		_, kind := grid.Parse(row.Cells[f.at])
		return kind >= grid.Number
	}) {
		return err
	}
	return errors.New("the row holds no scores, and looks like units or a second header: keep one header row, with a name per candidate")
}

// checkUnread refuses a score in a column that the sample did not show.
func (r *rowReader) checkUnread(row *grid.Row) error {
	if r.lone || r.options.Score != nil || r.unread == nil && len(row.Cells) == len(r.fields) {
		return nil
	}
	check := func(column int) error {
		name := r.table.Name(column)
		if value, kind := grid.Parse(row.Cells[column]); kind < grid.Number || !r.holds(value) || isMeasure(name) || r.ignores(name) {
			return nil
		}
		return grid.InColumn(quote(name), errors.New("this is its first score: name the column in the first row, or pass --ignore"))
	}
	var err error
	for k := 0; k < len(r.unread) && err == nil; k++ {
		err = check(r.unread[k].at)
	}
	for column := len(r.fields); column < len(row.Cells) && err == nil; column++ {
		err = check(column)
	}
	return err
}

// commit records the row that was parsed last.
func (r *rowReader) commit(row *grid.Row) error {
	r.rows++
	r.binary = r.binary && (r.packed != nil || !slices.ContainsFunc(r.scores, isFraction))
	if r.transposed {
		r.commitCandidate(row)
		return r.check()
	}
	item := r.unnamed
	if r.item == nil {
		r.unnamed++
	} else {
		item = r.find(r.scopeText.join(row, r.scope, "/"), r.idOf(row))
	}
	if r.group != nil || r.stratum != nil {
		if err := r.items.label(item, cellOf(row, r.group), cellOf(row, r.stratum)); err != nil {
			return err
		}
	}
	for _, f := range r.steady {
		if row.Cells[f.at] != r.survey.rows[0].Cells[f.at] {
			r.moved = f
		}
	}
	if r.block == nil {
		r.put(r.candidateOf(row), item, r.scoreAt(0), r.table.Unit, row.Line)
		return r.check()
	}
	switch {
	case r.packed != nil:
		r.block.addBits(item, r.packed, r.flip)
	case !r.gaps:
		r.block.addScores(item, r.scores)
	default:
		r.block.flush()
		for k, c := range r.fresh {
			r.put(c, item, r.scores[k], r.table.Unit, row.Line)
		}
	}
	if !r.binary {
		r.keepTally()
	}
	return r.check()
}

func (r *rowReader) idOf(row *grid.Row) string { return plainID(r.keyText.join(row, r.item, "/")) }

func isFraction(score float64) bool { return score > 0 && score < 1 }

func cellOf(row *grid.Row, f *field) string {
	if f == nil {
		return ""
	}
	return plainID(row.Cells[f.at])
}

func (r *rowReader) scoreAt(k int) float64 {
	if r.packed == nil {
		return r.scores[k]
	}
	word := r.packed[k>>6]
	if r.flip {
		word = ^word
	}
	return float64(int(word >> (k & 63) & 1))
}

func (r *rowReader) commitCandidate(row *grid.Row) {
	c := r.candidateOf(row)
	if r.packed != nil && r.ordered {
		r.addRun(c, len(r.values), r.packed, r.flip)
		return
	}
	for k, item := range r.itemOf {
		r.put(c, item, r.scoreAt(k), r.table.Unit, row.Line)
	}
}

func (r *rowReader) candidateKey(row *grid.Row) string {
	return canonical(r.keyText.join(row, r.keys[len(r.item):], "\x00"))
}

// candidateOf returns the column of the candidate that a row names.
func (r *rowReader) candidateOf(row *grid.Row) *column {
	if len(r.keys) == len(r.item) {
		return r.newColumn(identity{name: "row " + strconv.Itoa(r.rows), label: r.file.label})
	}
	number := r.names.find(r.candidateKey(row))
	if number < len(r.fresh) {
		return r.fresh[number]
	}
	who := identity{name: plainName(strings.Clone(r.keyText.join(row, r.candidate, "/"))), family: r.names.at(number), label: r.file.label}
	for _, f := range r.variant {
		trait := strings.Clone(row.Cells[f.at])
		if _, kind := grid.Parse(trait); kind == grid.Number {
			trait = f.name + "=" + trait
		}
		if r.candidate == nil && f == r.variant[0] {
			who.name = shortName(trait)
		} else {
			who.traits = append(who.traits, shortName(trait))
		}
	}
	r.sheet.names += len(who.family)
	r.expected = r.count() // a later candidate mostly has the items of the first
	return r.newColumn(who)
}

// conclude drops the columns that stayed empty, and states the reading.
func (r *rowReader) conclude() {
	if r.block != nil {
		r.block.flush()
	}
	if empty := func(c *column) bool { return c.holes != nil && c.empty() }; r.block != nil && !r.lone && slices.ContainsFunc(r.fresh, empty) {
		names := namesOf(slices.DeleteFunc(slices.Clone(r.fresh), func(c *column) bool { return !empty(c) }))
		r.warn("empty_columns", "No score was found in %s, which is therefore no candidate.", list(names))
		r.fresh = slices.DeleteFunc(r.fresh, empty)
	}
	// A setting that is the same throughout a file is a poor name for it.
	if r.long() && r.candidate == nil && len(r.fresh) == 1 {
		r.fresh[0].name, r.fresh[0].family = r.file.label, ""
	}
	for _, note := range r.table.Notes {
		r.say("%s", note)
	}
	if !r.table.Headed {
		r.say("No header row")
	}
	switch {
	case r.long() && (r.candidate != nil || len(r.fresh) > 1):
		r.say("Items in %s, candidates in %s, %s", list(r.titles(r.item)), list(r.titles(r.keys[len(r.item):])), r.choice)
	case r.lone && r.item != nil:
		r.say("Items in %s, %s", list(r.titles(r.item)), r.choice)
	case r.lone:
		r.say("One candidate, with %s", r.choice)
	case r.item != nil && r.item[0].at > 0 || r.item != nil && r.item[0].roles == 0 && r.item[0].text == 0 && r.item[0].name != "":
		r.say("Items in %s", list(r.titles(r.item)))
	}
	if r.prefixed && r.scope != nil {
		r.ignored = slices.DeleteFunc(r.ignored, func(name string) bool { return slices.Contains(r.titles(r.scope), name) })
		r.say("Ids count within %s", list(r.titles(r.scope)))
	}
}
