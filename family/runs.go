package family

import (
	"math/big"
	"slices"
	"sort"

	"github.com/overfit/overfit/hypergeom"
)

// A runs polynomial counts the ways in which axes can start with a run of test
// items. The coefficient [u][n] is for n test items in all, and u runs that a
// train item ends. A nil row is zero.
type runs [][]big.Int

func oneRun() runs {
	p := runs{make([]big.Int, 1)}
	p[0][0].SetInt64(1)
	return p
}

// at returns a coefficient, and makes room for it.
func (p *runs) at(train, test int) *big.Int {
	if more := train + 1 - len(*p); more > 0 {
		*p = append(*p, make(runs, more)...)
	}
	row := &(*p)[train]
	if more := test + 1 - len(*row); more > 0 {
		*row = append(*row, make([]big.Int, more)...)
	}
	return &(*row)[test]
}

func (p runs) size() float64 {
	cells := len(p)
	for _, row := range p {
		cells += len(row)
	}
	return float64(cells)
}

// times multiplies by an axis whose run is shorter than length,
//
//	y (1 + x + ... + x^(length-1)),
//
// or may also take the whole axis, which adds x^length. It drops the terms
// with more than most test items.
func (s *solver) times(p runs, length int, whole bool, most int) (product runs) {
	var window big.Int
	for u, row := range p {
		end := min(len(row)+length-1, most+1)
		if len(row) == 0 || !s.spend(1.5e-7*float64(end)) {
			continue
		}
		window.SetInt64(0)
		if length > 0 && end > 0 && u < s.Train {
			product.at(u+1, end-1) // grows the row once
		}
		for n := 0; n < end && length > 0 && u < s.Train; n++ {
			if n < len(row) {
				window.Add(&window, &row[n])
			}
			if n >= length {
				window.Sub(&window, &row[n-length])
			}
			sum := product.at(u+1, n)
			sum.Add(sum, &window)
		}
		for n := 0; whole && n < len(row) && n+length <= most; n++ {
			sum := product.at(u, n+length)
			sum.Add(sum, &row[n])
		}
	}
	return product
}

// addShifted adds weight * y^train * x^test * p to the sum. A nil weight is 1.
func (s *solver) addShifted(sum *runs, p runs, weight *big.Int, train, test, most int) {
	if !s.spend(6e-8 * p.size()) {
		return
	}
	var product big.Int
	for u, row := range p {
		for n := min(len(row)-1, most-test); n >= 0; n-- {
			if ways := &row[n]; ways.Sign() != 0 {
				if weight != nil {
					ways = product.Mul(ways, weight)
				}
				cell := sum.at(u+train, n+test)
				cell.Add(cell, ways)
			}
		}
	}
}

// terms lists the coefficients that have from least to most test items.
func (s *solver) terms(p runs, least, most int) (terms []term) {
	for u, row := range p {
		terms = slices.Grow(terms, max(0, min(len(row), most+1)-least))
		for n := least; n < len(row) && n <= most; n++ {
			if row[n].Sign() != 0 {
				terms = append(terms, s.weighted(term{train: u, test: n}, &row[n]))
			}
		}
	}
	return terms
}

func (s *solver) weighted(t term, ways *big.Int) term {
	if s.float {
		t.ways, t.logWeight = ways, logOf(ways)
	} else if !ways.IsInt64() || ways.Int64() != 1 {
		t.ways = ways
	}
	return t
}

// longestRuns returns a bound on the test items in the runs of so many axes.
// In floating point they exceed it with a negligible chance, also where a few
// items are known to be in test or the train errors to be few.
func (s *solver) longestRuns(axes int) int {
	if !s.float {
		return s.Test()
	}
	return sort.Search(s.Test(), func(test int) bool {
		first := hypergeom.Dist{Items: s.Items, Marked: min(test+axes, s.Items), Drawn: s.Train}
		return first.LogCDF(axes-1) < logNegligible
	})
}
