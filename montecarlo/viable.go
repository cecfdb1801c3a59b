package montecarlo

import (
	"cmp"
	"math"
	"slices"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// dropBudget is the most by which dropping candidates may move a probability.
const dropBudget = 1e-12

// viable uses splitting: it drops the candidates whose chances of tying or
// beating the best on a split add up to no more than the budget, and returns
// the others with that sum. R needs every candidate, and the bound does not
// hold for strata.
func viable(losses *matrix.Losses, question split.Question, budget float64) (field []int, bound float64) {
	field = make([]int, len(losses.Totals))
	chances := make([]float64, len(field))
	best := losses.Best()
	for a := range field {
		field[a], chances[a] = a, 1
		if a != best && !question.Uniform && losses.Strata == nil {
			chances[a] = upsetBound(losses.Differences(losses.Vectors[a], losses.Vectors[best]), question.Sizes, budget)
		}
	}
	slices.SortStableFunc(field, func(a, b int) int { return cmp.Compare(chances[a], chances[b]) })
	for bound+chances[field[0]] <= budget {
		bound, field = bound+chances[field[0]], field[1:]
	}
	return field, bound
}

// upsetBound bounds the chance that the differences on the train units sum to
// at most 0. It returns 1 where that is plainly above the budget.
//
// A uniform split is a run of coins with the chance p = l/L, given that l of
// them land heads. So for every t >= 0, by Chernoff's inequality,
//
//	P[sum <= 0] <= prod(1 - p + p exp(-t d)) / P[l heads]
func upsetBound(list []matrix.Difference, sizes split.Sizes, budget float64) float64 {
	p := float64(sizes.Train) / float64(sizes.Items)
	sum, squares := 0.0, 0.0
	for _, d := range list {
		sum += float64(d.Units) * float64(d.Value)
		squares += float64(d.Units) * float64(d.Value) * float64(d.Value)
	}
	if sum <= 0 || p*sum*sum/((1-p)*squares) < -math.Log(budget) {
		return 1
	}
	// The logarithm of the product is convex in t, so bisect on its slope.
	low, high := 0.0, 8*sum/((1-p)*squares)
	least := 0.0
	for range 12 {
		t, log, slope := (low+high)/2, 0.0, 0.0
		for _, d := range list {
			heads := p * math.Exp(-t*float64(d.Value))
			log += float64(d.Units) * math.Log(1-p+heads)
			slope -= float64(d.Units) * float64(d.Value) * heads / (1 - p + heads)
		}
		if least = min(least, log); slope < 0 {
			low = t
		} else {
			high = t
		}
	}
	logHeads := hypergeom.LogBinomial(sizes.Items, sizes.Train) +
		float64(sizes.Train)*math.Log(p) + float64(sizes.Test())*math.Log1p(-p)
	if chance := math.Exp(least - logHeads); chance <= budget {
		return max(chance, 1e-300) // a bound must not underflow to 0
	}
	return 1
}
