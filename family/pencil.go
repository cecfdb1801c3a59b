package family

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/count"
	"github.com/overfit/overfit/split"
)

// Pencil is monotonic chains that leave one best candidate over disjoint items:
// the family studied by Frey. The candidate a3_2 is the third step of the second
// branch. Between equally deep candidates the earlier branch wins a tie.
type Pencil struct {
	Base    int   // m
	Lengths []int // of the branches
}

// Unimodal is a pencil of two branches (Theorem 12), for any lengths and any
// test size. The left branch is the first.
type Unimodal struct {
	Base        int // m
	Left, Right int // D and D'
}

func (f Unimodal) String() string {
	return fmt.Sprintf("unimodal chain (base %d, lengths %d,%d)", f.Base, f.Left, f.Right)
}

func (f Unimodal) pencil() Pencil                   { return Pencil{f.Base, []int{f.Left, f.Right}} }
func (f Unimodal) layout(items int) (layout, error) { return f.pencil().layout(items) }
func (f Unimodal) solve(s *solver) (Result, error)  { return f.pencil().solve(s) }

func (f Pencil) String() string {
	return fmt.Sprintf("pencil (base %d, lengths %s)", f.Base, list(f.Lengths))
}

// list writes the first few numbers.
func list(numbers []int) string {
	const few = 8
	words := strings.Fields(strings.Trim(fmt.Sprint(numbers[:min(len(numbers), few)]), "[]"))
	if len(numbers) > few {
		words = append(words, "...")
	}
	return strings.Join(words, ",")
}

func checkLengths(base int, lengths []int) error {
	if len(lengths) == 0 {
		return errors.New("it needs at least one length")
	}
	_, err := counts(append([]int{base}, lengths...)...)
	return err
}

func (f Pencil) lattice() lattice {
	l := newLattice(f.Base, f.Lengths, slices.Max(f.Lengths))
	l.name = func(p point) string {
		switch {
		case len(p) == 0:
			return "a0"
		case len(f.Lengths) == 1:
			return "a" + strconv.Itoa(p[0].steps)
		}
		return fmt.Sprintf("a%d_%d", p[0].steps, p[0].axis+1)
	}
	return l
}

// layer yields the candidates at a depth, the first branch last.
func (f Pencil) layer(depth int) iter.Seq[point] {
	return func(yield func(point) bool) {
		if depth == 0 {
			yield(nil)
			return
		}
		for branch, length := range slices.Backward(f.Lengths) {
			if length >= depth && !yield(point{{branch, depth}}) {
				return
			}
		}
	}
}

func (f Pencil) layout(int) (layout, error) {
	if err := checkLengths(f.Base, f.Lengths); err != nil {
		return layout{}, err
	}
	l := f.lattice()
	return l.layout(float64(1+l.room(0)), f.layer), nil
}

func (f Pencil) solve(s *solver) (Result, error) {
	l := f.lattice()
	result, err := s.solveNested(func() nested {
		drawn := f.drawn(s)
		return nested{
			base: f.Base, top: l.top,
			layer: func(depth int) (names []string, classes []class) {
				byLength := map[int][]int{}
				for p := range f.layer(depth) {
					var branch int
					if depth > 0 {
						branch = p[0].axis
					}
					if s.Ties == split.Pessimistic {
						classes = append(classes, classOf([]int{len(names)}, f.deepest(s, branch, depth)...))
					}
					byLength[f.Lengths[branch]] = append(byLength[f.Lengths[branch]], len(names))
					names = append(names, l.name(p))
				}
				for _, length := range f.Lengths {
					if members := byLength[length]; members != nil && s.Ties == split.Random {
						classes = append(classes, drawn(members, length, depth))
						delete(byLength, length)
					}
				}
				return names, classes
			},
			cover: func(least, _ int) class {
				return classOf(nil, term{test: least, logWeight: math.Log(float64(len(f.Lengths)))})
			},
		}
	})
	if err == nil && s.Uniform && l.top == l.room(0) {
		result.R, err = Chain{f.Base, l.top}.uniform(s)
	}
	return result, err
}

// deepest returns the terms on which pessimistic ties choose a candidate: the
// run of test items on its branch is d long, those on earlier branches are
// shorter, and those on later ones no longer. With p and q such rivals that is
//
//	x^d y (1 - x^d)^p (1 - x^(d+1))^q
//
// where x stands for a test item and y for a train item. Where the signs would
// cancel in floating point, 1 - x^d becomes y (1 + x + ... + x^(d-1)).
func (f Pencil) deepest(s *solver, branch, d int) (terms []term) {
	own, earlier, later := term{test: d}, 0, 0
	for other, length := range f.Lengths {
		switch {
		case other == branch && length > d:
			own.train = 1
		case other < branch && length >= d:
			earlier++
		case other > branch && length > d:
			later++
		}
	}
	rivals, most := earlier+later, s.Test()-d
	if !s.spend(2e-9*float64(len(f.Lengths))) || own.train+rivals > s.Train || most < 0 {
		return nil
	}
	signed, order := (earlier+1)*(later+1) <= rivals*d+1, rivals
	if s.float {
		inTest := math.Pow(float64(s.Test())/float64(s.Items-1), float64(d))
		signed, order = rivals == 0 || math.Pow((1+inTest)/(1-inTest), float64(rivals)) < 100, 30
	}
	if !signed {
		p := oneRun()
		for range earlier {
			p = s.times(p, d, false, most)
		}
		for range later {
			p = s.times(p, d+1, false, most)
		}
		terms = s.terms(p, 0, most)
	}
	for i := 0; signed && i <= min(earlier, order); i++ {
		for j := 0; j <= min(later, order-i) && i*d+j*(d+1) <= most && s.spend(3e-7); j++ {
			ways := hypergeom.Binomial(earlier, i)
			if ways.Mul(ways, hypergeom.Binomial(later, j)); (i+j)%2 == 1 {
				ways.Neg(ways)
			}
			terms = append(terms, s.weighted(term{test: i*d + j*(d+1)}, ways))
		}
	}
	for i := range terms {
		terms[i].train, terms[i].test = terms[i].train+own.train, terms[i].test+own.test
	}
	return terms
}

// drawn returns the class of the candidates at a depth on the branches of one
// length, for random ties. The runs of all branches, with n test items in all,
// make a tie of n + 1 candidates.
func (f Pencil) drawn(s *solver) func(members []int, length, depth int) class {
	most := s.longestRuns(len(f.Lengths))
	others := count.Memo(func(length int) runs {
		p, own := oneRun(), slices.Index(f.Lengths, length)
		for branch, length := range f.Lengths {
			if branch != own {
				p = s.times(p, length, true, most)
			}
		}
		return p
	})
	tied := count.Memo(func(n int) *big.Int { return big.NewInt(int64(n + 1)) })
	type rest struct{ length, left int }
	var last rest
	var terms []term
	return func(members []int, length, depth int) class {
		// Far from the end of a branch, one list serves every depth.
		if key := (rest{length, min(length-depth, most+1)}); key != last || terms == nil || !s.float {
			reach := min(most, s.Test()-depth)
			if s.float {
				reach = most
			}
			last, terms = key, s.terms(s.times(others(length), key.left, true, reach), 0, reach)
		}
		terms, copies := terms, big.NewInt(int64(len(members)))
		return class{members: members, size: len(terms), term: func(i int) term {
			t := terms[i]
			switch t.test += depth; {
			case s.float:
				t.logWeight += math.Log(float64(len(members)) / float64(t.test+1))
				return t
			case t.ways == nil && len(members) > 1:
				t.ways = copies
			case len(members) > 1:
				t.ways = new(big.Int).Mul(t.ways, copies)
			}
			t.among = tied(t.test)
			return t
		}}
	}
}
