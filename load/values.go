package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// findValues picks the columns of scores or predictions.
func (s *survey) findValues(y *layout) error {
	if y.values != nil {
		if y.candidate != nil && len(y.values) > 1 {
			return fmt.Errorf("a long table has one column of scores, and --score matches %s: keep one", list(s.titles(y.values)))
		}
		if y.label != nil {
			return s.usePredictions(y, y.values)
		}
		s.useScores(y, y.values, nil)
		return nil
	}
	if y.label == nil {
		if found, err := s.findLoneScore(y); found || err != nil {
			return err
		}
	}
	if found, err := s.findPredictions(y); found || err != nil {
		return err
	}
	values := s.scoreColumns()
	switch {
	case values == nil:
		return s.noScoreColumn()
	case len(values) == 1 && values[0].key == "error" && values[0].words > 0 && s.options.Cells == "":
		return fmt.Errorf("true in %s may mark a wrong answer or a failed call: pass --cells error if it is the former, or --score COLUMN", quote(values[0].name))
	case y.candidate != nil && len(values) > 1:
		return fmt.Errorf("any of %s could hold the scores of the candidates in %s: pick one with --score, "+
			"or pass --ignore %[2]s if they are the candidates", list(s.titles(values)), quote(s.title(y.candidate[0])))
	}
	s.useScores(y, values, nil)
	return s.doubtPredictions(values)
}

// doubtPredictions handles scores that are named as predictions, where no label
// has a usual name. The one other column is then likely to be the label.
func (s *survey) doubtPredictions(values []*field) error {
	k := slices.IndexFunc(values, func(f *field) bool { return strings.Contains(f.key, "pred") && namesPrediction(f.name) })
	if k < 0 || s.options.Ignore != nil {
		return nil
	}
	others := slices.Concat(s.free((*field).binary), only(values, func(f *field) bool { return !namesPrediction(f.name) }))
	if len(others) == 1 && others[0].binary() {
		return fmt.Errorf("%s is named as a prediction: pass --label %s if that holds the true labels, or --score '*' if 1 means correct",
			quote(values[k].name), quote(s.title(others[0])))
	}
	s.warn("maybe_predictions", "Columns such as %s were read with 1 as correct. If they are predictions, add the true labels and pass --label.", quote(values[k].name))
	return nil
}

// findLoneScore looks for a column that is named as a score or, failing that, as a loss.
func (s *survey) findLoneScore(y *layout) (bool, error) {
	named := s.usual(roleScore, (*field).scoring)
	if named == nil {
		// Ratings: the reading stops at the first, and asks for their scale.
		named = s.usual(roleScore, func(f *field) bool { return f.outside > f.text && f.key != "value" && f.key != "correct" })
	}
	if named == nil {
		named = s.usual(roleLoss, func(f *field) bool { return f.text+f.words == 0 })
	}
	if named == nil {
		return false, nil
	}
	lone := named[0]
	rivals := s.free(func(f *field) bool { return f.roles == 0 && f.scoring() && !f.measure })
	switch wide := y.candidate == nil && s.settings() == nil && len(rivals) > 0; {
	case len(named) > 1 && named[1].name == lone.name:
		return false, fmt.Errorf("several columns are called %s: name each after its candidate, in one header row", quote(lone.name))
	case wide && len(rivals) > 1 && !lone.binary() && !slices.ContainsFunc(rivals, func(f *field) bool { return !f.binary() }):
		s.ignore(lone) // it sums up the row
		return false, nil
	case wide && !s.several:
		return false, fmt.Errorf("%s is named as the score of one candidate, yet there are scores in %s too: pass --score %[1]s "+
			"for one candidate, --ignore %[1]s to compare the others, --score '*' to compare all, or --candidate %[3]s if that names them",
			quote(lone.name), list(s.titles(rivals)), quote(s.title(rivals[0])))
	}
	s.useScores(y, named[:1], slices.Concat(named, rivals))
	return true, nil
}

// useScores settles on columns of scores. A lone one may have alternatives.
func (s *survey) useScores(y *layout, values, alternatives []*field) {
	y.values = takeAll(values)
	f := values[0]
	y.lone = len(values) == 1 && (y.candidate != nil || f.roles&(roleScore|roleLoss) != 0 || s.options.Score != nil ||
		y.item != nil && s.distinct(y.item...) < len(s.rows))
	if y.lone {
		y.loss = f.roles&roleLoss != 0
		s.choice = fmt.Sprintf("scores in %s%s", quote(s.title(f)), otherwise("--score", s.titles(alternatives), s.title(f)))
		return
	}
	graded := only(values, func(f *field) bool { return f.shares > 0 })
	if len(graded) == 1 && len(values) > 2 && graded[0].bits == 0 && graded[0].filled >= 10 && s.options.Score == nil && s.options.Scale == nil {
		s.warn("maybe_measure", "%s was read as a candidate, though it alone is never 0 or 1. If it is a time or the like, pass --ignore.", quote(s.title(graded[0])))
	}
	if s.options.Cells == "" && !slices.ContainsFunc(values, func(f *field) bool {
		first, last := ends(f.name)
		return (rolesByKey()[first]|rolesByKey()[last])&roleLoss == 0
	}) {
		s.warn("maybe_errors", "Columns such as %s were read with 1 as correct. If 1 marks an error, pass --cells error.", quote(f.name))
	}
}

// scoreColumns lists the free columns that are candidates of a wide table. One
// with a few bad cells is among them, so that those are reported.
func (s *survey) scoreColumns() []*field {
	values := s.free(func(f *field) bool {
		switch {
		case f.filled == 0: // its scores may come later
			return f.name != "" && f.roles == 0 && !f.measure
		case f.roles&(roleOther|roleRepeat|roleLabel|roleID|roleScope|roleGroup|roleStratum) != 0 || namesProperty(f.name):
			return false
		case f.binary():
			return !s.counts(f) && f.key != "index"
		case f.roles&^(roleScore|roleLoss) != 0 && !f.scoring() || f.measure || s.counts(f):
			return false
		}
		return 10*f.text <= 9*f.filled || len(s.rows) == 1 && f.roles == 0
	})
	// Numbers that are never scores are some other measure, unless the table is one of ratings.
	isOff := func(f *field) bool {
		return f.filled >= 3 && 10*f.outside > 9*f.filled || f.filled >= 10 && 5*f.outside > f.filled && 20*f.bits < f.filled
	}
	off := only(values, isOff)
	clean := only(values, func(f *field) bool { return f.outside == 0 && f.low > 0 })
	if len(off) > 0 && len(clean) >= len(off) && s.options.Scale == nil {
		s.warn("columns_ignored", "The numbers in %s are not between 0 and 1, so they were not read as a candidate's scores.", list(s.titles(off)))
		values = slices.DeleteFunc(values, isOff)
	}
	s.doubtSummaries(values)
	values = s.withoutDerived(values)
	// Beside gpt4_correct, a column gpt4_answer is no candidate.
	if slices.ContainsFunc(values, func(f *field) bool { return namesScore(f.name) }) {
		values = slices.DeleteFunc(values, func(f *field) bool { return !namesScore(f.name) && namesPrediction(f.name) })
	}
	if !slices.ContainsFunc(values, func(f *field) bool { return f.filled > 0 }) && s.table.Complete || len(values) == 0 {
		return nil
	}
	return takeAll(values)
}

func (s *survey) ignore(f *field) {
	if f.taken = true; (f.filled > 0 || f.name != "") && len(s.ignored) < 1000 && !slices.Contains(s.ignored, s.title(f)) {
		s.ignored = append(s.ignored, s.title(f))
	}
}

// ignoreRest leaves out the columns without a job. One of unknown name among the
// values may be a candidate whose run went wrong, which earns a warning.
func (s *survey) ignoreRest(values []*field) {
	for _, f := range s.free(func(*field) bool { return true }) {
		if s.ignore(f); len(values) > 0 && f.at > values[0].at && f.text > 0 && f.name != "" && f.roles == 0 && !f.measure && !namesPrediction(f.name) {
			s.warn("text_ignored", "%s was not read as a candidate, since it holds text such as %s.", quote(f.name), quote(s.firstText(f).Cells[f.at]))
		}
	}
}

// firstText returns the first row of the sample with text in a column that has some.
func (s *survey) firstText(f *field) grid.Row {
	return s.rows[slices.IndexFunc(s.rows, func(row grid.Row) bool {
		_, kind := grid.Parse(row.Cells[f.at])
		return kind == grid.Text
	})]
}

func (s *survey) noScoreColumn() error {
	example := ""
	if texts := only(s.fields, func(f *field) bool { return f.text > 0 }); len(texts) > 0 {
		f := texts[len(texts)-1]
		example = fmt.Sprintf(" (%s %d has %s in %s)", s.table.Unit, s.firstText(f).Line, quote(s.firstText(f).Cells[f.at]), quote(s.title(f)))
	}
	return errors.New("no column holds scores" + example + ": write 1 or 0 for each item and candidate, " +
		"or pass --score COLUMN, or --label COLUMN if the cells are predictions")
}
