package linear

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/overfit/overfit/bound"
	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/matrix"
)

// MaxPlanePoints is the most distinct points that are taken in the plane, where
// n of them take time of the order of n² log n.
const MaxPlanePoints = 10_000

// sweep lists the classifiers of the plane: first their number in each layer,
// then the layers that are wanted and fit.
//
// Turn a separating line anticlockwise until the two sides stop it. It then
// passes through two neighbouring sites of opposite classes. So each pair of sites
// with none between them gives one classifier and its opposite, and each classifier
// but the two constant ones arises once: n² - n + 2 in general position.
func sweep(ctx context.Context, sample Sample, options Options, family *Family) ([]matrix.Bits, error) {
	items, sites := len(sample.Points), sitesOf(sample)
	if len(sites) > MaxPlanePoints {
		return nil, fmt.Errorf("the plane is limited to %s distinct points, and there are %s: take a random sample of the rows",
			text.Number(MaxPlanePoints), text.Number(len(sites)))
	}
	p := newPlane(sites, allNegative(sample))
	tallies, err := parallel.Run(ctx, options.Work, int64(len(sites)), func() []int { return make([]int, items+1) }, func(tally []int, pivot int64) error {
		p.turn(int(pivot), func(l *labelling) {
			tally[l.errors]++
			tally[items-l.errors]++
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	family.Layers, family.Counted, family.Lowest = bound.Profile{}, true, true
	best := items
	for _, tally := range tallies {
		for errors, count := range tally {
			if count > 0 {
				family.Layers[errors] += count
				best = min(best, errors)
			}
		}
	}
	wanted := items
	if options.Layers > 0 {
		wanted = min(items, best+options.Layers-1)
	}
	worst, kept := best, family.Layers[best]
	for ; worst < wanted && kept+family.Layers[worst+1] <= mostVectors(items); worst++ {
		kept += family.Layers[worst+1]
	}
	if family.Whole = kept == family.Layers.Total(); worst < wanted {
		family.warn("layers_cut", "A table of these items holds at most %s classifiers, so it ends at %s.", text.Number(mostVectors(items)), text.Count(worst, "error"))
	}

	found := make([][]matrix.Bits, len(sites))
	err = parallel.Each(ctx, options.Work, len(sites), func(pivot int) error {
		p.turn(pivot, func(l *labelling) {
			if l.errors <= worst {
				found[pivot] = append(found[pivot], slices.Clone(l.wrong))
			}
			if items-l.errors <= worst {
				found[pivot] = append(found[pivot], complement(l.wrong, items))
			}
		})
		return nil
	})
	return slices.Concat(found...), err
}

func complement(set matrix.Bits, items int) matrix.Bits {
	other := make(matrix.Bits, len(set))
	for i, word := range set {
		other[i] = ^word
	}
	other[len(other)-1] &= math.MaxUint64 >> (-items & 63)
	return other
}

// A plane holds sites in lexicographic order, with coordinates in two forms.
type plane struct {
	sites    []site
	negative labelling
	whole    [][2]*big.Int // the decimals, times a common denominator for each axis
	near     [][2]float64  // the same, moved and scaled into [0, 1], and rounded
	small    bool          // whole is so small that near holds it, and its products, exactly
}

func newPlane(sites []site, negative labelling) *plane {
	p := &plane{sites: sites, negative: negative, whole: make([][2]*big.Int, len(sites)), near: make([][2]float64, len(sites)), small: true}
	for axis := range 2 {
		decimals, denominator := make([]big.Rat, len(sites)), big.NewInt(1)
		for i, s := range sites {
			if axis < len(s.point) {
				decimals[i].SetString(strconv.FormatFloat(s.point[axis], 'e', -1, 64))
			}
			common := new(big.Int).GCD(nil, nil, denominator, decimals[i].Denom())
			denominator.Mul(denominator, common.Quo(decimals[i].Denom(), common))
		}
		whole := make([]*big.Int, len(sites))
		for i := range whole {
			whole[i] = new(big.Int).Quo(denominator, decimals[i].Denom())
			whole[i].Mul(whole[i], decimals[i].Num())
		}
		low := slices.MinFunc(whole, (*big.Int).Cmp)
		bits := new(big.Int).Sub(slices.MaxFunc(whole, (*big.Int).Cmp), low).BitLen()
		p.small = p.small && bits <= 26
		for i := range whole {
			p.whole[i][axis] = new(big.Int).Sub(whole[i], low)
			scaled := new(big.Float).SetInt(p.whole[i][axis])
			p.near[i][axis], _ = scaled.SetMantExp(scaled, -bits).Float64()
		}
	}
	return p
}

// side returns the sign of (b - a) x (c - a), exactly.
func (p *plane) side(a, b, c int) int {
	// Coordinates in [0, 1] that are off by 2^-53 move the product by less than this.
	const doubt = 0x1p-48
	na, nb, nc := &p.near[a], &p.near[b], &p.near[c]
	switch cross := (nb[0]-na[0])*(nc[1]-na[1]) - (nb[1]-na[1])*(nc[0]-na[0]); {
	case cross > doubt || p.small && cross > 0:
		return 1
	case cross < -doubt || p.small && cross < 0:
		return -1
	case p.small:
		return 0
	}
	gap := func(to, axis int) *big.Int { return new(big.Int).Sub(p.whole[to][axis], p.whole[a][axis]) }
	left, right := gap(b, 0), gap(b, 1)
	return left.Mul(left, gap(c, 1)).Cmp(right.Mul(right, gap(c, 0)))
}

// turn rotates a line about a site by half a turn, from the vertical. It visits
// the classifier that each later neighbour of the site gives, but not its
// opposite. The last site has no later neighbour, and gets a constant classifier.
func (p *plane) turn(pivot int, visit func(*labelling)) {
	l := p.negative.clone()
	if pivot == len(p.sites)-1 {
		visit(&l)
		return
	}
	others := make([]int, 0, len(p.sites)-1)
	for i := range p.sites {
		if i >= pivot {
			l.flip(&p.sites[i])
		}
		if i != pivot {
			others = append(others, i)
		}
	}
	// The line meets an earlier site when it would meet its mirror image in the pivot.
	order := func(a, b int) int {
		if (a < pivot) != (b < pivot) {
			return p.side(pivot, a, b)
		}
		return -p.side(pivot, a, b)
	}
	slices.SortFunc(others, order)
	later := false
	for k, i := range others {
		l.flip(&p.sites[i])
		later = later || i > pivot
		if later && (k+1 == len(others) || order(i, others[k+1]) != 0) {
			visit(&l)
			later = false
		}
	}
}
