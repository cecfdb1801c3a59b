package load

import (
	"errors"
	"fmt"
	"slices"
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
		y.scope = only(s.fields, func(f *field) bool {
			return f.roles&roleScope != 0 && f.filled > 0 && !f.scoring() && (!f.taken || f == y.group || f == y.stratum)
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

// checkLayout refuses a layout that would average or join the wrong cells.
func (s *survey) checkLayout(y *layout) error {
	words := s.free(func(f *field) bool {
		return f.text > 0 && f.roles&(roleScore|roleLoss|roleLabel|roleRepeat|roleOther) == 0 &&
			!f.measure && !namesPrediction(f.name) && 2*s.distinct(f) <= len(s.rows)
	})
	var joint []*field
	if y.item == nil && len(y.values) == 1 {
		joint = s.jointKeys(words)
	}
	switch {
	case y.item == nil && y.long():
		return fmt.Errorf("it names candidates in %s, but has no item ids: give a score per item, "+
			"and name the column of ids with --item", quote(s.title(slices.Concat(y.candidate, y.variant)[0])))
	case y.item == nil && s.several:
		return errNoIDs
	case joint != nil:
		return s.errLong(joint)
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

// jointKeys returns the columns of recurring words, and if need be of numbers, that
// identify a row only together. Numbers that restart in each subject are no such sign.
func (s *survey) jointKeys(words []*field) []*field {
	numbers := s.free(func(f *field) bool {
		return (f.roles&roleLooseID != 0 && f.text == 0 && !f.binary() || f.roles&roleRepeat != 0 && f.text > 0) && 2*s.distinct(f) <= len(s.rows)
	})
	unscoped := only(words, func(f *field) bool { return f.roles&roleScope == 0 })
	for _, keys := range [][]*field{words, append(unscoped, numbers...)} {
		if len(keys) > 1 && s.distinct(keys...) == len(s.rows) {
			return keys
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
