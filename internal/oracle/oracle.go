// Package oracle is the judge of the tests: it lists every split and applies
// the definitions. It shares no code with the engines.
package oracle

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
)

// A Truth is what the enumeration found.
type Truth struct {
	MeanTrainError, MeanTestError *big.Rat
	Chosen                        []*big.Rat // by column

	picks  map[pick]int64
	widest map[int]int64 // splits by the largest l*k*delta of any column
	splits int64
	scale  int64 // l*k
}

type pick struct{ column, trainErrors, testErrors, gap, tied int }

// Solve chooses a column on every train set of the given size. A column is a
// string in which '1' marks an error; ties names the rule.
func Solve(columns []string, train int, ties string) *Truth {
	items := len(columns[0])
	test := items - train
	t := &Truth{picks: map[pick]int64{}, widest: map[int]int64{}, scale: int64(train * test)}
	for mask := uint(0); mask < 1<<items; mask++ {
		if bits.OnesCount(mask) != train {
			continue
		}
		var best []pick
		widest := -train * test
		for j, column := range columns {
			p := pick{column: j}
			for i := range items {
				if column[i] == '1' && mask>>i&1 == 1 {
					p.trainErrors++
				} else if column[i] == '1' {
					p.testErrors++
				}
			}
			p.gap = p.testErrors*train - p.trainErrors*test
			widest = max(widest, p.gap)
			switch {
			case best == nil || p.trainErrors < best[0].trainErrors:
				best = []pick{p}
			case p.trainErrors > best[0].trainErrors:
			case ties == "random":
				best = append(best, p)
			case ties == "pessimistic" && p.testErrors >= best[0].testErrors,
				ties == "optimistic" && p.testErrors <= best[0].testErrors:
				best[0] = p
			}
		}
		for _, p := range best {
			p.tied = len(best)
			t.picks[p]++
		}
		t.widest[widest]++
		t.splits++
	}
	t.MeanTrainError = t.mean(func(p pick) *big.Rat { return big.NewRat(int64(p.trainErrors), int64(train)) })
	t.MeanTestError = t.mean(func(p pick) *big.Rat { return big.NewRat(int64(p.testErrors), int64(test)) })
	for range columns {
		t.Chosen = append(t.Chosen, new(big.Rat))
	}
	for p, count := range t.picks {
		t.Chosen[p.column].Add(t.Chosen[p.column], big.NewRat(count, t.splits*int64(p.tied)))
	}
	return t
}

// mean skips the picks whose value is nil.
func (t *Truth) mean(value func(pick) *big.Rat) *big.Rat {
	sum := new(big.Rat)
	for p, count := range t.picks {
		if v := value(p); v != nil {
			sum.Add(sum, v.Mul(v, big.NewRat(count, t.splits*int64(p.tied))))
		}
	}
	return sum
}

func (t *Truth) chance(event func(pick) bool) *big.Rat {
	return t.mean(func(p pick) *big.Rat {
		if event(p) {
			return big.NewRat(1, 1)
		}
		return nil
	})
}

func (t *Truth) overfits(gap int, eps *big.Rat) bool {
	return big.NewRat(int64(gap), t.scale).Cmp(eps) >= 0
}

// Q returns P[delta of the chosen column >= eps].
func (t *Truth) Q(eps *big.Rat) *big.Rat {
	return t.chance(func(p pick) bool { return t.overfits(p.gap, eps) })
}

// Contribution returns P[the column is chosen and its delta >= eps].
func (t *Truth) Contribution(column int, eps *big.Rat) *big.Rat {
	return t.chance(func(p pick) bool { return p.column == column && t.overfits(p.gap, eps) })
}

// R returns P[delta of some column >= eps].
func (t *Truth) R(eps *big.Rat) *big.Rat {
	hits := int64(0)
	for gap, count := range t.widest {
		if t.overfits(gap, eps) {
			hits += count
		}
	}
	return big.NewRat(hits, t.splits)
}

// RandomColumns draws a table that mixes independent columns, near-copies and
// duplicates, at a random density.
func RandomColumns(rng *rand.Rand, items, candidates int) []string {
	density := rng.Float64()
	columns := make([]string, candidates)
	for j := range columns {
		column := make([]byte, items)
		for i := range column {
			column[i] = '0'
			if rng.Float64() < density {
				column[i] = '1'
			}
		}
		if j > 0 && rng.IntN(2) == 0 {
			copy(column, columns[rng.IntN(j)])
			for range rng.IntN(3) {
				column[rng.IntN(items)] ^= 1
			}
		}
		columns[j] = string(column)
	}
	return columns
}
