package oracle

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
	"strconv"
)

// A Scored table has fractional scores, and perhaps groups or strata.
type Scored struct {
	Points [][]int // by candidate, then item; a score is Points/Scale
	Scale  int
	Group  []int // each item's group, numbered from 0
	Groups int
	Allow  func(trainGroups uint) bool // which splits count; nil for all
}

// RandomScored draws a table whose groups all hold an item.
func RandomScored(rng *rand.Rand, items, groups, candidates, scale int) Scored {
	s := Scored{Scale: scale, Groups: groups, Points: make([][]int, candidates)}
	for item := range items {
		if s.Group = append(s.Group, item); item >= groups {
			s.Group[item] = rng.IntN(groups)
		}
		for j := range s.Points {
			s.Points[j] = append(s.Points[j], rng.IntN(scale+1))
		}
	}
	return s
}

// Scores returns each candidate's scores, and each item's group as a label.
func (s Scored) Scores() (columns [][]float64, groups []string) {
	for _, points := range s.Points {
		column := make([]float64, len(points))
		for item, p := range points {
			column[item] = float64(p) / float64(s.Scale)
		}
		columns = append(columns, column)
	}
	for _, group := range s.Group {
		groups = append(groups, strconv.Itoa(group))
	}
	return columns, groups
}

// Solve trains on every choice of so many groups, with random ties. It returns
// Q, R, the mean train and test errors, and each column's chance to be chosen.
func (s Scored) Solve(train int, eps *big.Rat) []*big.Rat {
	sums := make([]*big.Rat, 4+len(s.Points))
	for i := range sums {
		sums[i] = new(big.Rat)
	}
	splits := int64(0)
	for mask := uint(0); mask < 1<<s.Groups; mask++ {
		if bits.OnesCount(mask) != train || s.Allow != nil && !s.Allow(mask) {
			continue
		}
		splits++
		rates := make([][2]*big.Rat, len(s.Points)) // test, then train
		overfits := make([]bool, len(s.Points))
		var best []int
		someOverfit := int64(0)
		for j, points := range s.Points {
			var lost, possible [2]int64
			for item, p := range points {
				lost[mask>>s.Group[item]&1] += int64(s.Scale - p)
				possible[mask>>s.Group[item]&1] += int64(s.Scale)
			}
			rates[j] = [2]*big.Rat{big.NewRat(lost[0], possible[0]), big.NewRat(lost[1], possible[1])}
			if overfits[j] = new(big.Rat).Sub(rates[j][0], rates[j][1]).Cmp(eps) >= 0; overfits[j] {
				someOverfit = 1
			}
			if best == nil || rates[j][1].Cmp(rates[best[0]][1]) < 0 {
				best = []int{j}
			} else if rates[j][1].Cmp(rates[best[0]][1]) == 0 {
				best = append(best, j)
			}
		}
		sums[1].Add(sums[1], big.NewRat(someOverfit, 1))
		for _, j := range best {
			part := big.NewRat(1, int64(len(best)))
			if overfits[j] {
				sums[0].Add(sums[0], part)
			}
			sums[2].Add(sums[2], new(big.Rat).Mul(part, rates[j][1]))
			sums[3].Add(sums[3], new(big.Rat).Mul(part, rates[j][0]))
			sums[4+j].Add(sums[4+j], part)
		}
	}
	for _, sum := range sums {
		sum.Quo(sum, big.NewRat(splits, 1))
	}
	return sums
}
