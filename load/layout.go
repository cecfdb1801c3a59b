package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// A layout gives the columns of a file their jobs.
//
//	            a row is     item   candidate   values
//	wide        an item      any    none        one per candidate
//	long        a cell       some   some        one
//	transposed  a candidate  none   some        one per item
type layout struct {
	item, scope    []*field
	candidate      []*field // together they name it
	variant        []*field // they tell apart candidates of one name
	values         []*field
	label          *field // if set, the values are predictions
	group, stratum *field
	steady         []*field // they have no job, and one value in the sample
	transposed     bool
	lone           bool // the one column of values is named as a score, not as a candidate
	loss           bool
	probabilities  bool
}

func (y *layout) long() bool { return !y.transposed && len(y.candidate)+len(y.variant) > 0 }

// lay works out the layout, from the flags first and the usual names second.
func (s *survey) lay() (*layout, error) {
	y, err := s.followFlags()
	if err != nil {
		return nil, err
	}
	s.findLabelling(y)
	if y.candidate == nil {
		// A wide table may have a candidate that is called "model".
		hasScore := y.values != nil || len(s.usual(roleScore|roleLoss, nil)) > 0
		if f := take(s.usual(roleCandidate, func(f *field) bool { return !f.scoring() || hasScore && s.repeatsItems() })); f != nil {
			y.candidate = []*field{f}
		}
	}
	if y.transposed = s.options.Transpose || s.looksTransposed(y); y.transposed {
		return y, s.layTransposed(y)
	}
	if y.item == nil {
		s.findItem(y)
	}
	if y.item != nil {
		y.scope = slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool {
			return f.roles&roleScope == 0 || f.filled == 0 || f.scoring() || f.taken && f != y.group && f != y.stratum
		})
	}
	if err := s.findValues(y); err != nil {
		return nil, err
	}
	if y.lone {
		s.findVariants(y)
	}
	if err := s.checkLayout(y); err != nil {
		return nil, err
	}
	if !y.lone && s.options.Score == nil {
		s.ignoreRest(y.values)
	}
	return y, nil
}

func (s *survey) followFlags() (*layout, error) {
	for _, pattern := range s.options.Ignore {
		for _, f := range s.matching(pattern) {
			f.taken, s.used[pattern] = true, true
		}
	}
	var failure error
	named := func(flag string, patterns ...string) []*field {
		fields, err := s.named(flag, patterns...)
		if failure == nil {
			failure = err
		}
		return fields
	}
	y := &layout{
		item:      named("--item", s.options.Item...),
		candidate: named("--candidate", s.options.Candidate...),
		label:     take(named("--label", s.options.Label)),
		group:     take(named("--group", s.options.Group)),
		stratum:   take(named("--stratify", s.options.Stratify)),
	}
	y.values = named("--score", s.options.Score...)
	return y, failure
}

func (s *survey) findLabelling(y *layout) {
	if y.group == nil {
		if y.group = take(s.usual(roleGroup, nil)); y.group != nil && s.options.GroupPattern == nil {
			s.say("Groups from %s", quote(y.group.name))
		}
	}
	if y.stratum == nil {
		if y.stratum = take(s.usual(roleStratum, nil)); y.stratum != nil && s.options.StratifyPattern == nil {
			s.say("Strata from %s", quote(y.stratum.name))
		}
	}
	// Grouping by the id itself keeps the rows of one id apart as items, or the label by its class.
	for _, f := range []*field{y.group, y.stratum} {
		if f != nil && f.roles&(roleID|roleLabel) != 0 && f != y.label && (f.roles&roleLabel != 0 || len(s.usual(roleID, nil)) == 0 && s.unique(f)) {
			f.taken = false
		}
	}
}

func (s *survey) repeatsItems() bool {
	ids := s.usual(roleID, nil)
	return len(ids) > 0 && !s.unique(ids[0])
}

// looksTransposed reports whether the rows are candidates.
func (s *survey) looksTransposed(y *layout) bool {
	if y.item != nil || y.label != nil || len(y.values) == 1 {
		return false
	}
	values := append(s.free(func(f *field) bool { return f.scoring() && f.roles == 0 && !f.measure }), y.values...)
	numbered := len(values) > 1 && !slices.ContainsFunc(values, func(f *field) bool { return !grid.LooksLikeItem(f.name) })
	hasIDs := len(s.usual(roleID, nil))+len(s.usual(roleContent, nil)) > 0
	if y.candidate != nil {
		repeats := 2*s.distinct(y.candidate...) <= len(s.rows)
		if hasIDs {
			return numbered && (!repeats || len(s.usual(roleID, nil)) == 0)
		}
		others := s.free(func(f *field) bool {
			return f.filled > 0 && !f.scoring() && f.roles&(roleVariant|roleRepeat|roleOther) == 0 && !f.measure
		})
		hasScore := len(s.usual(roleScore|roleLoss|roleLabel, nil)) > 0
		return numbered || len(values) > 0 && !(repeats && len(others) > 0) && (len(values) > 1 || !hasScore)
	}
	// A first column called "prompt" may hold the questions, or the templates that were compared.
	first := s.fields[0]
	// Bare numbers, as a frame has when it is turned, count only if they outnumber the names beside them.
	bare := numbered && strings.Trim(values[0].name, digits) == ""
	turned := bare && first.text > 0 && s.table.Complete && len(values) > len(s.rows) && !grid.LooksLikeItem(s.rows[0].Cells[0])
	numbered = numbered && !bare
	if first.taken || first.scoring() || len(values) == 0 || len(s.usual(roleID, nil)) > 0 {
		return false
	}
	if first.roles&roleVariant != 0 && first.roles&roleContent == 0 || first.key == "run" && first.text > 0 {
		return numbered || !hasIDs && s.unique(first) && len(s.usual(roleScore|roleLoss, nil)) == 0
	}
	if (numbered || turned) && first.key != "prompt" && first.key != "name" && first.roles == 0 {
		s.warn("maybe_transposed", "Columns such as %s were read as candidates. If they are items, pass --transpose.", quote(values[0].name))
	}
	return numbered && (first.key == "prompt" || first.key == "name")
}

func (s *survey) layTransposed(y *layout) error {
	if y.item != nil || y.label != nil || y.group != nil || y.stratum != nil {
		return errors.New("the rows are candidates, so no column can hold ids, labels or groups of items: " +
			"pass --ignore COLUMN, or --group-pattern for groups")
	}
	if y.candidate == nil {
		first := s.free(func(*field) bool { return true })
		if len(first) > 0 && (!first[0].scoring() && first[0].filled > 0 || first[0].roles != 0 || s.counts(first[0])) {
			y.candidate = []*field{take(first)}
		}
	}
	if y.candidate != nil {
		y.variant = s.usual(roleVariant, func(f *field) bool { return !f.binary() })
		for _, f := range y.variant {
			f.taken = true
		}
	}
	if y.values == nil {
		for _, f := range s.free((*field).binary) {
			if isSummary(f.name) != sureSummary && (y.candidate == nil || f.at > y.candidate[0].at) {
				f.roles = 0 // an item may be called anything else
			}
		}
		for _, f := range s.usual(roleScore, func(f *field) bool { return !f.binary() }) {
			s.ignore(f)
		}
		y.values = s.scoreColumns()
	}
	s.ignoreRest(y.values)
	if y.values == nil {
		return s.noScoreColumn()
	}
	s.say("Rows are candidates")
	return nil
}

// findItem picks the column of ids, if there is one.
func (s *survey) findItem(y *layout) {
	settings := s.settings()
	long := y.candidate != nil || s.hasLoneScore(y) && slices.ContainsFunc(settings, func(f *field) bool { return s.distinct(f) > 1 && f.roles&roleContent == 0 })
	varied := func(f *field) bool { return !f.scoring() && (long || 2*s.distinct(f) > len(s.rows)) }
	plain := func(f *field) bool { return f.roles&^(roleScope|roleLooseID) == 0 && !f.measure }
	hasLabel := y.label != nil || len(s.usual(roleLabel, nil)) > 0
	choices := slices.Concat(
		s.usual(roleID, nil),
		s.free(func(f *field) bool {
			_, last := ends(f.name)
			return last == "id" && f.roles == 0 && !f.binary() && f.filled > 0 && (s.unique(f) || long && s.distinct(f) > 1)
		}),
		s.usual(roleContent, func(f *field) bool { return !f.scoring() || f.at == 0 && (long || s.unique(f)) }),
		s.usual(roleLooseID, func(f *field) bool { return f.text > 0 && (long || s.unique(f) || s.hasLoneScore(y)) }),
		s.free(func(f *field) bool {
			return f.text > 0 && plain(f) && varied(f) && (!hasLabel || f.at == 0 && s.unique(f) && !s.predicts(f, y))
		}),
		s.usual(roleLooseID, func(f *field) bool { return (long || s.unique(f)) && (f.at == 0 || !f.binary()) }),
		s.free(func(f *field) bool {
			_, last := ends(f.name)
			return (last == "idx" || last == "index") && f.roles&^roleRepeat == 0 && f.outside+f.text > 0 && (long || s.unique(f))
		}),
		// A frame's own index runs on through all candidates.
		s.free(func(f *field) bool { return long && f.name != "" && f.roles == 0 && s.counts(f) && !s.predicts(f, y) }),
		s.free(func(f *field) bool {
			isFirst := f.at == 0 && f.filled > 0 && plain(f) && !hasLabel && f.shares == 0 && varied(f) && (long || s.unique(f))
			return f.roles&^roleLooseID == 0 && s.counts(f) && !s.predicts(f, y) || isFirst
		}),
		s.free(func(f *field) bool { return long && plain(f) && f.outside > 0 && s.distinct(f) > 1 }),
	)
	// A column with one value throughout, such as an instruction, is no id where nothing else tells its
	// rows apart. One that is named as an id yields only to a column that is not.
	if (!long || s.table.Complete) && s.distinct(slices.Concat(y.candidate, settings, s.usual(roleRepeat, nil))...) < len(s.rows) {
		k := slices.IndexFunc(choices, func(f *field) bool { return s.distinct(f) > 1 })
		yields := !long && k >= 0 && choices[k].roles&roleID == 0
		choices = slices.DeleteFunc(choices, func(f *field) bool { return s.distinct(f) == 1 && (yields || f.roles&roleID == 0) })
	}
	// In a long table, a column that differs in every row numbers the rows, not the items.
	if y.candidate != nil && s.distinct(y.candidate...) > 1 {
		if k := slices.IndexFunc(choices, func(f *field) bool { return !s.unique(f) && s.distinct(f) > 1 }); k > 0 && s.unique(choices[0]) {
			choices = choices[k:]
		}
	}
	if levels := s.indexLevels(); levels != nil && !long && (len(choices) == 0 || choices[0].name == "") {
		for _, f := range levels {
			f.taken, y.item = true, levels
		}
	} else if f := take(choices); f != nil {
		if y.item = []*field{f}; s.several && f.name == "" && len(s.rows) >= 3 && s.counts(f) {
			s.warn("joined_by_index", "The files were joined on a first column that has no name and counts the rows. "+
				"If their rows are not in one order, add the items' ids.")
		}
	}
}

// indexLevels returns the first columns, if they have no names and identify a row
// only together. That is how pandas writes an index of several levels.
func (s *survey) indexLevels() []*field {
	levels := s.free(func(f *field) bool { return s.table.Headed && f.name == "" && f.filled == len(s.rows) })
	if n := len(levels); n < 2 || levels[n-1].at != n-1 || s.unique(levels[0]) || s.distinct(levels...) < len(s.rows) {
		return nil
	}
	return levels
}

// settings lists the free columns that are named as settings, and whose values recur.
func (s *survey) settings() []*field {
	return s.usual(roleVariant, func(f *field) bool { return 2*s.distinct(f) <= len(s.rows) })
}

func (s *survey) hasLoneScore(y *layout) bool {
	return len(y.values) == 1 || len(s.usual(roleScore, (*field).scoring)) > 0
}

// findVariants picks the settings that tell candidates apart. A prompt that
// changes with each item is the item's text, and is no setting.
func (s *survey) findVariants(y *layout) {
	if y.item == nil || s.options.Candidate != nil {
		return
	}
	cell := slices.Concat(y.item, y.scope, y.candidate)
	cells, items := s.distinct(cell...), s.distinct(y.item...)
	explains := func(f *field) bool { return s.distinct(append(cell[:len(cell):len(cell)], f)...) > cells }
	isSetting := func(f *field) bool {
		return explains(f) || s.distinct(f) == 1 && items > 1 || f.roles&roleContent == 0 && 2*s.distinct(f) <= items && s.distinct(f, y.item[0]) > items
	}
	y.variant = slices.Concat(s.usual(roleCandidate, isSetting), s.usual(roleVariant, isSetting))
	if y.candidate == nil && !s.several && s.distinct(y.variant...) == 1 {
		keys := []string{"name"}
		if y.variant == nil { // beside a setting, runs are its repeats
			keys = append(keys, "run", "runid", "trial", "trialid")
		}
		y.variant = append(s.free(func(f *field) bool { return slices.Contains(keys, f.key) && isSetting(f) }), y.variant...)
	}
	for _, f := range y.variant {
		f.taken = true
	}
}

// checkLayout refuses a layout that would average or join the wrong cells.
func (s *survey) checkLayout(y *layout) error {
	words := s.free(func(f *field) bool {
		return f.text > 0 && f.roles&(roleScore|roleLoss|roleLabel|roleRepeat|roleOther) == 0 &&
			!f.measure && !namesPrediction(f.name) && 2*s.distinct(f) <= len(s.rows)
	})
	switch {
	case y.item == nil && y.long():
		return fmt.Errorf("it names candidates in %s, but has no item ids: give a score per item, "+
			"and name the column of ids with --item", quote(s.title(slices.Concat(y.candidate, y.variant)[0])))
	case y.item == nil && s.several:
		return errNoIDs
	case y.item == nil && len(y.values) == 1 && len(words) > 1 && s.distinct(words...) == len(s.rows):
		return s.errLong(words)
	case len(y.item) > 1 && len(y.values) == 1 && s.options.Item == nil && !s.several:
		return s.errLong(y.item)
	case y.item == nil || s.options.Candidate != nil && s.options.Item != nil:
		return nil
	}
	cell := slices.Concat(y.item, y.scope, y.candidate, y.variant, s.usual(roleRepeat, nil))
	repeats := s.distinct(cell...) < len(s.rows)
	if y.lone { // a setting may be a number or a switch
		words = append(words, s.free(func(f *field) bool {
			return f.text == 0 && f.filled > 0 && (f.roles == roleLooseID || f.roles == 0 && !f.measure) &&
				!namesScore(f.name) && !namesPrediction(f.name) && 2*s.distinct(f) <= len(s.rows)
		})...)
	}
	if s.options.Item == nil {
		words = append(words, s.usual(roleID, func(f *field) bool { return f.roles&roleRepeat == 0 })...)
	}
	for _, f := range words {
		if s.distinct(f) == 1 {
			y.steady = append(y.steady, f)
		} else if repeats && s.distinct(append(cell, f)...) == len(s.rows) {
			return s.errToldApart(y, f)
		}
	}
	return nil
}

func (s *survey) errLong(keys []*field) error {
	return fmt.Errorf("it looks like a long table, with items and candidates in %s: name them with --item and --candidate", list(s.titles(keys)))
}

func (s *survey) errToldApart(y *layout, f *field) error {
	return fmt.Errorf("rows with the same %s differ in %s: name every column that tells items or candidates apart with --item or --candidate, "+
		"or pass --ignore %[2]s to average the rows as repeats", list(s.titles(slices.Concat(y.item, y.candidate))), quote(s.title(f)))
}

var errNoIDs = errors.New("it has no item ids, and files are never joined by the order of their rows: " +
	"add a column of ids and name it with --item, or put all candidates into one file")
