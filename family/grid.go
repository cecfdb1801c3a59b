package family

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/count"
	"github.com/overfit/overfit/split"
)

// Grid is the monotonic grid studied by Botov. The candidate a[2 0 1] adds the
// first two items of the first axis, and the first of the third, to the base errors.
type Grid struct {
	Base    int   // m
	Lengths []int // of the axes
	Layers  int   // if positive, only the candidates with at most so many extra errors
}

func (f Grid) String() string {
	if f.Layers != 0 {
		return fmt.Sprintf("monotonic grid (base %d, lengths %s, layers %d)", f.Base, list(f.Lengths), f.Layers)
	}
	return fmt.Sprintf("monotonic grid (base %d, lengths %s)", f.Base, list(f.Lengths))
}

func (f Grid) lattice() lattice {
	top := math.MaxInt
	if f.Layers > 0 {
		top = f.Layers
	}
	l := newLattice(f.Base, f.Lengths, top)
	l.name = func(p point) string { return fmt.Sprint("a", f.coordinates(p)) }
	return l
}

func (f Grid) coordinates(p point) []int {
	steps := make([]int, len(f.Lengths))
	for _, c := range p {
		steps[c.axis] = c.steps
	}
	return steps
}

func (f Grid) layout(int) (layout, error) {
	if err := checkLengths(f.Base, f.Lengths); err != nil {
		return layout{}, err
	}
	if f.Layers < 0 {
		return layout{}, fmt.Errorf("it has no layer %d: give 0 for all of them", f.Layers)
	}
	l := f.lattice()
	return l.layout(l.size(), l.layer), nil
}

// solve follows the run of test items at the start of each axis. The tie is
// between the points of the box that the runs span.
func (f Grid) solve(s *solver) (Result, error) {
	l := f.lattice()
	if s.Ties == split.Random && l.top < l.room(0) {
		return Result{}, errNoFormula
	}
	result, err := s.solveNested(func() nested {
		g := &gridRun{solver: s, lattice: l, slack: s.longestRuns(len(f.Lengths)), most: -1}
		return nested{
			base: f.Base, top: l.top,
			layer: func(extra int) (names []string, classes []class) {
				if s.layout.candidates > mostListed {
					return nil, []class{g.wholeLayer(extra)}
				}
				for p := range l.layer(extra) {
					terms := []term{l.wins(p, extra)}
					if s.Ties == split.Random {
						terms = g.drawn(f.coordinates(p), extra)
					}
					names, classes = append(names, l.name(p)), append(classes, classOf([]int{len(names)}, terms...))
				}
				return names, classes
			},
			// Some point of that layer has its extra errors in test.
			cover: func(least, _ int) class {
				return classOf(nil, term{test: least, logWeight: hypergeom.LogBinomial(least+len(f.Lengths)-1, least)})
			},
		}
	})
	if err == nil && s.Uniform && slices.Max(f.Lengths) == l.room(0) {
		result.R, err = Chain{f.Base, l.top}.uniform(s)
	}
	return result, err
}

type gridRun struct {
	*solver
	lattice
	slack int // the most by which the runs pass a point that they reach

	// The polynomials of whole layers, up to most test items.
	most    int
	all     runs     // for pessimistic ties
	byLayer []runs   // for random ties
	among   *big.Int // which divides those
}

func (g *gridRun) wholeLayer(extra int) class {
	if g.Ties == split.Optimistic || extra > g.Test() {
		return class{}
	}
	limit, reach := min(g.Test(), g.room(0)), extra
	if g.Ties == split.Random || extra == g.top {
		reach = min(limit, extra+g.slack)
	}
	if reach > g.most {
		if g.most = limit; g.float {
			g.most = min(limit, reach+reach/2+16)
		}
		g.expand()
		if g.stopped() != nil {
			g.most = -1
			return class{}
		}
	}
	if g.Ties == split.Random {
		return classOf(nil, g.divided(g.terms(g.byLayer[extra], extra, reach), g.among)...)
	}
	return classOf(nil, g.terms(g.all, extra, reach)...)
}

func (g *gridRun) expand() {
	if g.Ties != split.Random {
		g.all = oneRun()
		for _, length := range g.lengths {
			g.all = g.times(g.all, length, true, g.most)
		}
		return
	}
	// Refuse before starting what the loops below would give up on.
	work, reach := 0.0, 0
	for axis, length := range g.lengths {
		side := float64(min(reach, g.most) + 1)
		work += 2e-8 * float64(min(length, g.most)+1) * side * side * float64(axis+1)
		reach += length
	}
	if work > g.limit-g.spent {
		g.spend(work)
		return
	}
	g.byLayer, g.among = []runs{oneRun()}, big.NewInt(1)
	for _, length := range g.lengths {
		weights := g.draws(length, g.most, g.among)
		next := make([]runs, min(len(g.byLayer)+length, g.most+1))
		for extra := range next {
			// A run of r draws the coordinate from 0 to r.
			var reached runs
			for r := 0; r < len(weights) && g.spent <= g.limit; r++ {
				if before := extra - r; before >= 0 && before < len(g.byLayer) {
					g.addShifted(&reached, g.byLayer[before], nil, 0, 0, g.most-r)
				}
				g.addShifted(&next[extra], reached, &weights[r], min(1, length-r), r, g.most)
			}
		}
		g.byLayer = next
	}
}

// draws returns the chance 1/(r+1) of each coordinate under a run of r, as
// integers over a denominator by which it multiplies among.
func (g *gridRun) draws(length, most int, among *big.Int) []big.Int {
	weights := make([]big.Int, min(length, most)+1)
	g.spend(3e-7 * float64(len(weights)))
	multiple := count.Multiple(len(weights))
	among.Mul(among, multiple)
	for r := range weights {
		weights[r].Quo(multiple, big.NewInt(int64(r+1)))
	}
	return weights
}

// drawn returns the terms on which random ties choose a point.
func (g *gridRun) drawn(steps []int, extra int) []term {
	p, among, most := oneRun(), big.NewInt(1), min(g.Test(), extra+g.slack)
	for axis, length := range g.lengths {
		if g.spent > g.limit {
			return nil
		}
		var next runs
		weights := g.draws(length, most, among)
		for r := steps[axis]; r < len(weights); r++ {
			g.addShifted(&next, p, &weights[r], min(1, length-r), r, most)
		}
		p = next
	}
	return g.divided(g.terms(p, extra, most), among)
}

func (g *gridRun) divided(terms []term, among *big.Int) []term {
	log := logOf(among)
	for i := range terms {
		terms[i].among, terms[i].logWeight = among, terms[i].logWeight-log
	}
	return terms
}
