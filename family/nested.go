package family

import (
	"errors"
	"iter"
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
	// names where they are too many to list. The classes are made one by one.
	layer func(extra int) (names []string, classes iter.Seq[class])
	// cover returns terms whose sum is at least the event that the winner has
	// from least to most extra errors.
	cover func(least, most int) class
}

// A class is the event that one of some equally likely candidates of a layer
// is chosen. It is the sum of term(0), ..., term(size-1), which last until the
// next class is made.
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
	// The weight in floating point.
	logWeight float64
	negative  bool
}

func classOf(members []int, terms ...term) class {
	return class{members: members, size: len(terms), term: func(i int) term { return terms[i] }}
}

func only(c class) iter.Seq[class] { return func(yield func(class) bool) { yield(c) } }

// between returns the splits with from least to most of so many items in test,
// each with the weight that weigh gives it.
func (s *solver) between(items, least, most int, weigh func(*term)) class {
	least, most = max(least, items-s.Train), min(most, items, s.Test())
	return class{size: max(0, most-least+1), smooth: true, term: func(i int) term {
		t := term{train: items - least - i, test: least + i, anyOrder: true}
		if weigh != nil {
			weigh(&t)
		}
		return t
	}}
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
		n.layer = func(extra int) ([]string, iter.Seq[class]) {
			names, _ := layer(extra)
			if extra > 0 {
				return names, only(classOf(everyone(len(names))))
			}
			return names, only(classOf(everyone(len(names)), term{}))
		}
		n.cover = func(int, int) class { return class{} }
		return n
	}
	if limit := s.fractionSeconds(); limit > 0 {
		s.float, s.budget = false, budget{ctx: s.ctx, trial: quickTrialSeconds, limit: limit, overrun: 1}
		if s.Arithmetic == Fractions {
			s.trial = trialSeconds
		}
		result, err = s.inFractions(build())
		if !errors.Is(err, exact.ErrOutOfReach) || s.Arithmetic == Fractions {
			return result, err
		}
	}
	s.float, s.budget = true, budget{ctx: s.ctx, trial: trialSeconds, limit: floatSeconds, overrun: 3}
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

// progress returns the share of the layer that is described by its classes so
// far, and by the given share of one more, with so many members.
func (o outline) progress(share float64, members int) float64 {
	if len(o.names) == 0 {
		return share
	}
	described := share * float64(members)
	for _, members := range o.members {
		described += float64(len(members))
	}
	return described / float64(len(o.names))
}

// beyondBest turns the layers that are done into a share of the work. The first
// holds the best candidate alone, and says little about the others.
func beyondBest(done float64, layers int) float64 {
	if layers == 1 {
		return done
	}
	return min(1, max(0, done-1)/float64(layers-1))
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

// The memory of an answer in fractions, with room for the garbage.
const (
	termBytes   = 50  // in a batch, without its weight
	shareBytes  = 400 // one quantity of a candidate or a layer, on its way to a report
	copiesOfSum = 16  // in tallies, above and below the line, and in decimal digits in a report
)

func (s *solver) inFractions(n nested) (Result, error) {
	question := s.Question
	question.Uniform = false
	words, sums := count.Words(s.Items, s.Train), float64(1+len(s.Eps))
	classSeconds := count.AnswerSeconds(question, 1) - count.AnswerSeconds(question, 0)
	batch := count.Batch{Levels: len(s.Eps)}
	var layers []outline
	var errors []int // by class
	var layer outline
	var current class
	filed, orders := 0, new(big.Int)
	s.progress = func() float64 {
		return beyondBest(float64(len(layers))+layer.progress(float64(filed)/float64(max(1, current.size)), len(current.members)), min(n.top, s.Test())+1)
	}
	file := func(t term) {
		if t.anyOrder && filed == 0 {
			s.spend(count.BinomialSeconds(t.train+t.test, t.train))
			orders = hypergeom.Binomial(t.train+t.test, t.train)
		} else if t.anyOrder { // the term has one more test item than the last
			s.spend(1e-8 * float64(len(orders.Bits())))
			orders = new(big.Int).Mul(orders, big.NewInt(int64(t.train+1)))
			orders.Quo(orders, big.NewInt(int64(t.test)))
		}
		if t.anyOrder && t.ways == nil {
			t.ways = orders
		} else if t.anyOrder {
			t.ways = new(big.Int).Mul(orders, t.ways)
		}
		seconds, bytes := 1e-9*sums*(20+words)-batch.Seconds(), float64(termBytes)
		if t.ways != nil {
			weight := float64(len(t.ways.Bits()))
			seconds, bytes = seconds+sums*count.ProductSeconds(words, weight), bytes+40+12*weight
		}
		batch.Add(s.free(n.base, t), t.among, count.Term{Candidate: len(errors), Weight: t.ways})
		s.plan(seconds+batch.Seconds(), bytes)
	}
	for extra := range n.top + 1 {
		names, classes := n.layer(extra)
		layer.names = names
		s.spend(1e-6 + 3e-7*float64(len(names)))
		s.plan(0, float64(1+len(names))*sums*shareBytes)
		for c := range classes {
			if c.size > 0 { // a layer of several classes is summed as well
				s.plan(classSeconds*float64(min(1+len(layer.members), 2)), sums*words*8*copiesOfSum)
			}
			for current = c; filed < c.size && s.spend(2e-7); filed++ {
				file(c.term(filed))
			}
			layer.members, errors, filed = append(layer.members, c.members), append(errors, n.base+extra), 0
		}
		if layers, layer = append(layers, layer), (outline{}); s.stopped() != nil {
			return Result{}, s.stopped()
		}
	}
	if s.plan(batch.ScaleCost(question, len(errors), s.limit)); s.stopped() != nil {
		return Result{}, s.stopped()
	}
	answer, err := batch.Answer(s.ctx, s.Work, question, errors)
	if err != nil {
		return Result{}, err
	}
	result := Result{Answer: answer}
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
