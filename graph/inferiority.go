package graph

import (
	"context"
	"slices"

	"github.com/overfit/overfit/matrix"
)

// Inferiority may compare this many words in all, and this many more for each
// word of the set.
const (
	inferiorityBudget  = 1 << 25
	inferiorityPerWord = 32
)

// Inferiority returns, for each vertex, the number of its errors that are
// avoided by some vertex whose errors are all among its own. It can be chosen
// only on a split that has all of those items in the test part.
//
// No method is known to find every subset in much less than quadratic time, so
// the search has a budget that is linear in the set. Where that runs out,
// complete is false and some counts may be too low.
func (g *Graph) Inferiority(ctx context.Context) (counts []int, complete bool, err error) {
	words := len(g.Set.Vectors) * len(g.Set.Vectors[0])
	return g.inferiority(ctx, inferiorityBudget+inferiorityPerWord*int64(words))
}

// inferiority finds each vertex's core: the intersection of the vectors that
// lie within it. The minimal vectors alone determine that, and a connected set
// has few. The cores of the better neighbours come free of the budget.
func (g *Graph) inferiority(ctx context.Context, budget int64) (counts []int, complete bool, err error) {
	set := g.Set
	below := make([][]int, len(set.Vectors))
	for _, edge := range g.Edges {
		below[edge.Worse] = append(below[edge.Worse], edge.Better)
	}
	counts, complete = make([]int, len(set.Vectors)), true
	cores := make([]matrix.Bits, len(set.Vectors))
	var minimal []matrix.Bits // of the layers so far, the best first
	waiting := int64(len(set.Vectors))
	for _, layer := range g.Layers() {
		better := minimal
		for _, a := range layer.Vertices {
			if err := ctx.Err(); err != nil {
				return nil, false, err
			}
			vector := set.Vectors[a]
			core := slices.Clone(vector)
			for _, b := range below[a] {
				intersect(core, cores[b])
			}
			spent, finished := intersectSubsets(core, vector, better, budget/waiting)
			budget, waiting, complete = budget-spent, waiting-1, complete && finished
			if counts[a] = layer.Errors - core.Count(); counts[a] == 0 {
				minimal = append(minimal, vector)
			}
			if g.Connectivity[a] > 0 {
				cores[a] = core
			}
		}
	}
	return counts, complete, nil
}

// intersectSubsets narrows the core by each of the others that lies within the
// vector, until it has compared the allowed number of words.
func intersectSubsets(core, vector matrix.Bits, others []matrix.Bits, allowance int64) (spent int64, finished bool) {
	for _, other := range others {
		if spent >= allowance {
			return spent, false
		}
		word := 0
		for word < len(other) && other[word]&^vector[word] == 0 {
			word++
		}
		spent += int64(word) + 1
		if word == len(other) {
			intersect(core, other)
		}
	}
	return spent, true
}

func intersect(into, other matrix.Bits) {
	for i, word := range other {
		into[i] &= word
	}
}
