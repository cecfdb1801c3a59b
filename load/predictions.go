package load

import (
	"fmt"
	"slices"
	"strings"
)

// labelColumn returns the column of true labels, by flag or by name, without taking it.
func (s *survey) labelColumn(y *layout) *field {
	if y.label != nil {
		return y.label
	}
	labels := append(s.usual(roleLabel, nil), s.free(func(f *field) bool { return f.key == "correct" && f.text > 0 && !f.scoring() })...)
	if len(labels) == 0 {
		return nil
	}
	return labels[0]
}

// predicts reports whether a column holds the classes of the label column.
func (s *survey) predicts(f *field, y *layout) bool {
	label := s.labelColumn(y)
	if label == nil || f == label {
		return false
	}
	classes := map[string]bool{}
	for _, row := range s.rows {
		classes[strings.ToLower(row.Cells[label.at])] = true
	}
	right, known := 0, 0
	for _, row := range s.rows {
		switch cell := row.Cells[f.at]; {
		case IsAbsent(cell):
		case sameClass(cell, row.Cells[label.at]):
			right++
		case classes[strings.ToLower(cell)]:
			known++
		}
	}
	if s.counts(f) {
		return f.at > 0 && 2*right > len(s.rows)
	}
	// Among a few numbered classes, any small count is right now and then.
	if f.text == 0 && 2*len(classes) <= len(s.rows) {
		return 2*(right+known) > f.filled
	}
	return right > 0 || 2*known > len(s.rows)
}

// findPredictions decides whether the other columns are to be compared with a
// column of labels, or are scores beside it.
func (s *survey) findPredictions(y *layout) (bool, error) {
	label := s.labelColumn(y)
	if label == nil {
		return false, nil
	}
	asked := y.label != nil
	if !asked && len(s.free(func(f *field) bool { return f != label && namesScore(f.name) && f.scoring() })) > 0 {
		return false, nil
	}
	// Beside --label, a column called "answer" may be the prediction. Otherwise it is a copy of the label.
	possible := s.free(func(f *field) bool {
		isLabel := f.roles&roleLabel != 0 && !(f.key == "answer" && label.key != "answer" && (y.candidate != nil || s.several))
		return f != label && f.filled > 0 && !isLabel && f.roles&(roleID|roleOther|roleRepeat|roleScope|roleContent) == 0 &&
			(!f.measure || namesPrediction(f.name))
	})
	twoClasses := 2*label.bits >= label.filled
	values := slices.DeleteFunc(possible, func(f *field) bool {
		return !(s.predicts(f, y) || namesPrediction(f.name) && f.roles&rolePrediction == 0 || strings.Contains(f.key, "pred") ||
			f.scores() == f.filled && !s.counts(f))
	})
	// Beside svm_pred, a column svm_proba is no candidate.
	if slices.ContainsFunc(values, func(f *field) bool { return !namesProbability(f.name) }) {
		values = slices.DeleteFunc(values, func(f *field) bool { return namesProbability(f.name) && f.shares > 0 })
	}
	areScores := !slices.ContainsFunc(values, func(f *field) bool { return !f.scoring() || f.outside+f.text > 0 && s.predicts(f, y) })
	unnamed := only(values, func(f *field) bool { return !namesPrediction(f.name) })
	switch {
	case len(values) == 0 && asked:
		return false, fmt.Errorf("no column holds the classes of %s: spell predictions and labels alike, or name the predictions with --score", quote(s.title(label)))
	case len(values) == 0:
		return false, nil
	case !areScores: // shares among classes are some other measure
		values = slices.DeleteFunc(values, func(f *field) bool { return f.scoring() && !s.predicts(f, y) && !namesPrediction(f.name) })
	case asked || len(unnamed) == 0 || twoClasses && label.key == "ytrue":
	case !twoClasses:
		return false, nil
	default:
		return false, fmt.Errorf("beside %s, the cells of %s could be predictions or scores: pass --label %[1]s to compare them with it, "+
			"or --ignore %[1]s if 1 means correct", quote(label.name), list(s.titles(unnamed)))
	}
	y.label, label.taken = label, true
	return true, s.usePredictions(y, s.dropBystanders(label, values))
}

func (s *survey) usePredictions(y *layout, values []*field) error {
	alternatives := values
	if named := only(values, func(f *field) bool { return f.roles&rolePrediction != 0 }); len(named) > 0 && (y.candidate != nil || s.several) {
		values = []*field{slices.MinFunc(named, func(a, b *field) int { return rank(rolePrediction, a.key) - rank(rolePrediction, b.key) })}
	}
	if y.candidate != nil && len(values) > 1 {
		return fmt.Errorf("any of %s could hold the predictions: pick one with --score", list(s.titles(values)))
	}
	if k := slices.IndexFunc(values, func(f *field) bool { return f.shares > 0 && f.outside == 0 }); k >= 0 && y.label.binary() {
		if y.probabilities = true; s.options.Threshold == nil {
			return fmt.Errorf("%s holds probabilities, and %s classes: pass --threshold 0.5 to predict 1 from that chance on",
				quote(s.title(values[k])), quote(s.title(y.label)))
		}
	}
	if k := slices.IndexFunc(values, func(f *field) bool {
		return !y.probabilities && f.filled > 0 && (f.text == 0) != (y.label.text == 0) && !s.predicts(f, y)
	}); k >= 0 {
		return fmt.Errorf("the predictions in %s never equal the labels in %s: write both as names or both as numbers",
			quote(s.title(values[k])), quote(s.title(y.label)))
	}
	if s.options.Cells == CellsError {
		return fmt.Errorf("--cells error is for scores, and these are predictions of %s: drop the flag, or pass --ignore %[1]s", quote(s.title(y.label)))
	}
	y.values = takeAll(values)
	y.lone = len(values) == 1 && (y.candidate != nil || values[0].roles != 0)
	if s.meaning = "Correct = equal to " + quote(s.title(y.label)); y.probabilities {
		s.meaning += fmt.Sprintf(", predicting 1 from %v on", *s.options.Threshold)
	}
	if y.lone {
		s.choice = fmt.Sprintf("predictions in %s%s", quote(s.title(values[0])), otherwise("--score", s.titles(alternatives), s.title(values[0])))
	}
	return nil
}
