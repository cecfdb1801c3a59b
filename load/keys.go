package load

import "slices"

// findItem picks the column of ids, if there is one.
func (s *survey) findItem(y *layout) {
	settings := s.settings()
	long := y.candidate != nil || s.hasLoneScore(y) && slices.ContainsFunc(settings, func(f *field) bool { return s.distinct(f) > 1 && f.roles&roleContent == 0 })
	varied := func(f *field) bool { return !f.scoring() && (long || 2*s.distinct(f) > len(s.rows)) }
	plain := func(f *field) bool { return f.roles&^(roleScope|roleLooseID) == 0 && !f.measure }
	hasLabel := y.label != nil || len(s.usual(roleLabel, nil)) > 0
	texts := s.free(func(f *field) bool {
		return f.text > 0 && plain(f) && varied(f) && (!hasLabel || f.at == 0 && s.unique(f) && !s.predicts(f, y))
	})
	choices := slices.Concat(
		s.usual(roleID, nil),
		s.free(func(f *field) bool {
			_, last := ends(f.name)
			return last == "id" && f.roles == 0 && !f.binary() && f.filled > 0 && (s.unique(f) || long && s.distinct(f) > 1)
		}),
		s.usual(roleContent, func(f *field) bool { return !f.scoring() || f.at == 0 && (long || s.unique(f)) }),
		s.usual(roleLooseID, func(f *field) bool { return f.text > 0 && (long || s.unique(f) || s.hasLoneScore(y)) }),
		s.usual(roleLooseID, func(f *field) bool { return long && texts != nil && s.outranks(f, texts, y) }),
		texts,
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
		y.item = takeAll(levels)
	} else if f := take(choices); f != nil {
		if y.item = []*field{f}; s.several && f.name == "" && len(s.rows) >= 3 && s.counts(f) {
			s.warn("joined_by_index", "The files were joined on a first column that has no name and counts the rows. "+
				"If their rows are not in one order, add the items' ids.")
		}
	}
}

// outranks reports whether a numbered column of a long table is a likelier id than the columns
// of text: the candidates share its values better, or as well while it tells more items apart.
// A frame's own index may count repeats, so that is not enough for it.
func (s *survey) outranks(f *field, texts []*field, y *layout) bool {
	with := func(f *field, more ...*field) int {
		return s.distinct(slices.Concat([]*field{f}, y.candidate, more)...)
	}
	sharing := func(f *field) float64 { return float64(with(f)) / float64(s.distinct(f)) }
	items, shared := s.distinct(f), sharing(f)
	framed := slices.Contains([]string{"unnamed0", "indexlevel0", "index"}, f.key)
	return items < len(s.rows) && !f.binary() && !slices.ContainsFunc(texts, func(text *field) bool {
		finer := !framed && items > s.distinct(text) && with(text, s.usual(roleRepeat, nil)...) < len(s.rows)
		rival := sharing(text)
		return rival >= 0.9*shared && !(finer && shared >= 0.9*rival)
	})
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
	takeAll(y.variant)
}
