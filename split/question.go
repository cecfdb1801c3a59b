package split

import (
	"fmt"
	"math/big"

	"github.com/overfit/overfit/matrix"
)

// A Question is what an engine is asked about a set of candidates.
type Question struct {
	Sizes
	Ties          Ties
	Eps           []Eps
	Uniform       bool // also find R
	Contributions bool // also find each candidate's share of Q, where the engine is exact
	// Pooled takes each mean error as the ratio of its sums over the splits, and
	// not as the mean of the splits' rates. They differ only for groups of unequal size.
	Pooled bool
}

// CheckFor reports whether the question suits a set of so many items or groups.
func (q Question) CheckFor(units int) error {
	if q.Items != units {
		return fmt.Errorf("the question is about %d items, and the set has %d", q.Items, units)
	}
	if q.Ties < Random || q.Ties > Optimistic {
		return fmt.Errorf("%d is no tie rule", int(q.Ties))
	}
	return q.Check()
}

// An Answer describes the chosen candidate over all splits. Candidates are
// the distinct ones of the set that was asked about, until [Answer.PerColumn].
type Answer struct {
	MeanTrainError Quantity
	MeanTestError  Quantity
	Q              []Quantity   // one per eps
	R              []Quantity   // one per eps, or nil
	Chosen         []Quantity   // P_a, one per candidate
	Contributions  [][]Quantity // P[a is chosen and overfits], by eps and then candidate, or nil
	Warnings       []Warning
}

// Work holds the settings of a long computation that never change its result.
type Work struct {
	Threads  int                     // 0 means all cores
	Progress func(done, total int64) // may be nil; calls never overlap
}

// PerColumn returns the answer with one entry for each column of the table,
// where a has one for each distinct column.
func (a Answer) PerColumn(duplicates matrix.Duplicates, ties Ties) Answer {
	never := Exactly(new(big.Rat))
	spread := func(distinct []Quantity) []Quantity {
		if distinct == nil {
			return nil
		}
		columns := make([]Quantity, len(duplicates.Of))
		for j, d := range duplicates.Of {
			switch {
			case ties == Random:
				columns[j] = distinct[d].Part(duplicates.Copies[d])
			case j == duplicates.Last[d]:
				columns[j] = distinct[d]
			default:
				columns[j] = never
			}
		}
		return columns
	}
	a.Chosen = spread(a.Chosen)
	perEps := a.Contributions
	a.Contributions = nil
	for _, row := range perEps {
		a.Contributions = append(a.Contributions, spread(row))
	}
	return a
}
