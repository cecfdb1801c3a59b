package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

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
	if !namesTable(key) || len(titles) == 1 ||
		slices.ContainsFunc(titles, func(title string) bool { return !strings.HasPrefix(title, key+".") }) {
		return titles
	}
	for k := range titles {
		titles[k] = titles[k][len(key)+1:]
	}
	return titles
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
