package family

import (
	"errors"
	"math/big"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/count"
	"github.com/overfit/overfit/split"
)

// A nested family has a best candidate whose errors all others share. The
// winner's train errors are then those of the best, and its extra errors all lie
// in test. A family says with which terms each candidate wins, and Theorem 2
// does the rest, in fractions or in floating point.
type nested struct {
	base, top int // the errors of the best, and the most extra errors
	// layer describes the candidates with the given extra errors. It has no
	// names where they are too many to list.
	layer func(extra int) (names []string, classes []class)
	// cover returns terms whose sum is at least the event that the winner has
	// from least to most extra errors.
	cover func(least, most int) class
}

// A class is the event that one of some equally likely candidates of a layer
// is chosen. It is the sum of term(0), ..., term(size-1).
type class struct {
	members []int // positions in the layer's names
	size    int
	term    func(int) term
	smooth  bool // the terms are positive, and trace one bell or a part of it
}

// A term is a weight times the event that some items outside the base lie in
// train, and some others in test.
type term struct {
	train, test int
	anyOrder    bool     // any train of those items may be the ones in train
	ways, among *big.Int // the weight, as a fraction; nil is 1
	logWeight   float64  // of its size, in floating point, where ways gives only the sign
}

func classOf(members []int, terms ...term) class {
	return class{members: members, size: len(terms), term: func(i int) term { return terms[i] }}
}

// free returns the law of the winner's train errors on the term.
func (s *solver) free(base int, t term) hypergeom.Dist {
	return hypergeom.Dist{Items: s.Items - t.train - t.test, Marked: base, Drawn: s.Train - t.train}
}

// solveNested calls describe for each arithmetic that it tries.
func (s *solver) solveNested(describe func() nested) (result Result, err error) {
	build := func() nested {
		n := describe()
		if s.Ties != split.Optimistic {
			return n
		}
		layer := n.layer
		n.layer = func(extra int) ([]string, []class) {
			names, _ := layer(extra)
			if extra > 0 {
				return names, []class{classOf(everyone(len(names)))}
			}
			return names, []class{classOf(everyone(len(names)), term{})}
		}
		n.cover = func(int, int) class { return class{} }
		return n
	}
	if s.spent, s.limit, s.float = 0, s.fractionSeconds(), false; s.limit > 0 {
		result, err = s.inFractions(build())
		if !errors.Is(err, exact.ErrOutOfReach) || s.Arithmetic == Fractions {
			return result, err
		}
	}
	s.spent, s.limit, s.float = 0, floatSeconds, true
	return s.inFloats(build())
}

// everyone returns the positions of n names.
func everyone(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// An outline is a layer without its terms.
type outline struct {
	names   []string
	members [][]int // by class
}

// add appends a layer to the result, given the share of each class.
func (r *Result) add(layer outline, shares []Share) {
	first := len(r.Candidates)
	for _, name := range layer.names {
		r.Candidates = append(r.Candidates, Share{Name: name})
	}
	for i, members := range layer.members {
		if len(members) == 0 {
			continue
		}
		each := Share{Errors: shares[i].Errors, Chosen: shares[i].Chosen.Part(len(members))}
		for _, part := range shares[i].Contributions {
			each.Contributions = append(each.Contributions, part.Part(len(members)))
		}
		for _, position := range members {
			each.Name = layer.names[position]
			r.Candidates[first+position] = each
		}
	}
	r.Layers = append(r.Layers, layersOf(shares)...)
}

func (s *solver) inFractions(n nested) (Result, error) {
	question := s.Question
	question.Uniform = false
	words := count.Words(s.Items, s.Train)
	classSeconds := count.AnswerSeconds(question, 1) - count.AnswerSeconds(question, 0)
	termSeconds := 1e-9 * (200 + float64(2+len(s.Eps))*(20+words))
	var batch count.Batch
	var layers []outline
	var errors []int // by class
	for extra := range n.top + 1 {
		names, classes := n.layer(extra)
		layer := outline{names: names}
		for _, c := range classes {
			if c.size > 0 {
				s.spend(classSeconds * float64(min(len(classes), 2)))
			}
			for i := 0; i < c.size && s.spend(termSeconds); i++ {
				t, before := c.term(i), batch.Seconds()
				if t.ways != nil || t.anyOrder {
					s.spend(float64(2+len(s.Eps)) * count.ProductSeconds(words, count.Words(t.train+t.test, t.train)))
				}
				if t.anyOrder {
					orders := hypergeom.Binomial(t.train+t.test, t.train)
					if s.spend(1e-8 * float64(t.train+t.test)); t.ways != nil {
						orders.Mul(orders, t.ways)
					}
					t.ways = orders
				}
				batch.Add(s.free(n.base, t), t.among, count.Term{Candidate: len(errors), Weight: t.ways})
				s.spend(batch.Seconds() - before)
			}
			layer.members, errors = append(layer.members, c.members), append(errors, n.base+extra)
		}
		if err := s.stopped(); err != nil {
			return Result{}, err
		}
		layers = append(layers, layer)
	}
	if s.spend(batch.ScaleSeconds(question, len(errors), s.limit)); s.stopped() != nil {
		return Result{}, s.stopped()
	}
	tally, err := batch.Tally(s.ctx, s.Work, question, errors)
	if err != nil {
		return Result{}, err
	}
	result := Result{Answer: tally.Answer()}
	first := 0
	for _, layer := range layers {
		shares := make([]Share, len(layer.members))
		for i := range shares {
			shares[i] = Share{Errors: errors[first+i], Chosen: result.Chosen[first+i]}
			for _, parts := range result.Contributions {
				shares[i].Contributions = append(shares[i].Contributions, parts[first+i])
			}
		}
		result.add(layer, shares)
		first += len(shares)
	}
	return result, s.ctx.Err()
}
