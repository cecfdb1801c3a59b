package load

import (
	"slices"
	"strings"
)

// namesPrediction finds names such as pred_svm and gpt4_answer.
func namesPrediction(name string) bool {
	first, last := ends(name)
	return slices.ContainsFunc([]string{first, last}, func(word string) bool {
		word = strings.TrimRight(word, digits)
		return rolesByKey()[word]&rolePrediction != 0 || word == "predict"
	}) || strings.HasPrefix(keyOf(name), "ypred") || strings.HasPrefix(keyOf(name), "yhat") || first != last && last == "answer"
}

// namesBaseline finds names such as random and majority_class.
func namesBaseline(name string) bool {
	return hasEnd(name, "random", "chance", "guess", "dummy", "baseline", "majority", "constant", "untrained")
}

func namesNumericSetting(key string) bool {
	return slices.Contains([]string{"temperature", "topp", "version", "promptversion", "shots", "numfewshot", "step"}, key)
}

// namesDetail finds the keys of what makes up one item's result.
func namesDetail(key string) bool {
	return slices.Contains([]string{
		"check", "assertion", "criteria", "criterion", "rubric", "context", "chunk", "turn", "step", "message", "judge", "grader",
	}, key)
}

// namesEnsemble finds the names of candidates that may well average the others.
func namesEnsemble(name string) bool {
	return hasEnd(name, "ensemble", "blend", "vote", "voting", "mixture", "soup")
}

// namesCeiling finds the keys of columns that no candidate can beat.
func namesCeiling(key string) bool {
	return slices.Contains([]string{
		"max", "maximum", "maxscore", "maxpoints", "maxmarks", "maxgrade", "points", "pointspossible", "possible", "outof",
		"best", "bestscore", "oracle", "any", "union", "ceiling", "upperbound",
		"reviewed", "checked", "valid", "done", "completed", "finished", "answered", "included",
	}, key)
}

// hasEnd reports whether the first or the last word of a name is one of these.
func hasEnd(name string, words ...string) bool {
	first, last := ends(name)
	return slices.Contains(words, first) || slices.Contains(words, last)
}

// namesScore finds names such as gpt4_correct and score.gpt4.
func namesScore(name string) bool {
	return hasEnd(name, "correct", "score", "scores", "acc", "pass", "passed", "success", "resolved")
}

// namesTable finds keys such as scores and models, under which the columns lie.
func namesTable(key string) bool {
	return rolesByKey()[strings.TrimSuffix(keyOf(key), "s")]&(roleScore|rolePrediction|roleCandidate) != 0
}

// namesProbability finds names such as svm_proba.
func namesProbability(name string) bool { return hasEnd(name, "prob", "probs", "proba", "probability") }

// namesProperty finds names such as is_hard, has_image and any_correct, which describe the item.
func namesProperty(name string) bool {
	switch keyOf(name) {
	case "anycorrect", "allcorrect", "nonecorrect", "bothcorrect", "anywrong", "allwrong", "anypassed", "allpassed", "anysolved", "allsolved",
		"solvedbyany", "solvedbyall", "agree", "allagree", "agreement", "disagree", "disagreement":
		return true
	}
	first, last := ends(name)
	return (first == "is" || first == "has") && first != last && !namesScore(name) && rolesByKey()[last]&(roleScore|roleLoss) == 0 && last != "right"
}
