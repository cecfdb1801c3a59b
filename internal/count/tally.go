// Package count holds the sums that the exact methods and the model families
// share: Theorem 2 of Vorontsov (2010) in integers, and the pair formula and
// sums of logarithms in floating point.
package count

import (
	"context"
	"math/big"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/split"
)

// A Group is a list of events that each fix the side of some items, and leave
// the same number of free items, of free errors and of free train places.
type Group struct {
	Free    hypergeom.Dist // the law of the train errors on the free items
	Among   *big.Int       // divides the weight of every term; nil is 1
	Terms   []Term
	Uniform []Reach
}

// A Term is an event that chooses a candidate.
type Term struct {
	Candidate   int
	TrainErrors int      // on the fixed items
	Weight      *big.Int // nil is 1
}

// A Reach is an event on which some candidate overfits by the level numbered
// Eps if the free items add at most Slack train errors.
type Reach struct {
	Eps, Slack int
	Weight     *big.Int
}

// Sums counts the splits that choose one candidate.
type Sums struct {
	Splits      big.Int
	TrainErrors big.Int   // summed over those splits
	Overfit     []big.Int // the ones that overfit, by eps
}

// A Tally adds up counts of splits over one denominator, and divides once.
type Tally struct {
	question split.Question
	errors   []int
	rows     map[int]*row
	uniform  []big.Int
	scale    big.Int // the least common multiple of the divisors so far
}

type row struct {
	Sums
	thresholds []int
}

// NewTally returns an empty tally for candidates with the given errors on all items.
func NewTally(question split.Question, errors []int) *Tally {
	t := &Tally{question: question, errors: errors, rows: map[int]*row{}, uniform: make([]big.Int, len(question.Eps))}
	t.scale.SetInt64(1)
	return t
}

// Sum runs numbered tasks on several threads, and merges what they tally.
func Sum(ctx context.Context, work split.Work, question split.Question, errors []int, tasks int, do func(*Tally, int) error) (*Tally, error) {
	parts, err := parallel.Run(ctx, work, int64(tasks), func() *Tally { return NewTally(question, errors) },
		func(t *Tally, task int64) error { return do(t, int(task)) })
	if err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		factor := parts[0].factor(&part.scale)
		for a, row := range part.rows {
			parts[0].row(a).add(&row.Sums, factor)
		}
		for e := range part.uniform {
			addProduct(&parts[0].uniform[e], &part.uniform[e], factor, new(big.Int))
		}
	}
	return parts[0], nil
}

func (t *Tally) row(candidate int) *row {
	r := t.rows[candidate]
	if r == nil {
		r = &row{Sums: Sums{Overfit: make([]big.Int, len(t.question.Eps))}}
		for _, eps := range t.question.Eps {
			r.thresholds = append(r.thresholds, t.question.Threshold(t.errors[candidate], eps))
		}
		t.rows[candidate] = r
	}
	return r
}

func (s *Sums) add(other *Sums, factor *big.Int) {
	var scratch big.Int
	addProduct(&s.Splits, &other.Splits, factor, &scratch)
	addProduct(&s.TrainErrors, &other.TrainErrors, factor, &scratch)
	for e := range other.Overfit {
		addProduct(&s.Overfit[e], &other.Overfit[e], factor, &scratch)
	}
}

// addProduct adds x*y to sum. A nil y is 1.
func addProduct(sum, x, y, scratch *big.Int) {
	if y != nil && y.Sign() == 0 {
		return
	}
	if y != nil {
		x = scratch.Mul(x, y)
	}
	sum.Add(sum, x)
}

// MissingFactor returns the least number by which n must be multiplied to
// become a multiple of divisor.
func MissingFactor(n, divisor *big.Int) *big.Int {
	common := new(big.Int).GCD(nil, nil, n, divisor)
	return common.Quo(divisor, common)
}

// factor makes the scale a multiple of among, and returns their quotient.
func (t *Tally) factor(among *big.Int) *big.Int {
	if among == nil {
		return &t.scale
	}
	if missing := MissingFactor(&t.scale, among); missing.BitLen() > 1 {
		grow := func(x *big.Int) { x.Mul(x, missing) }
		grow(&t.scale)
		for e := range t.uniform {
			grow(&t.uniform[e])
		}
		for _, r := range t.rows {
			grow(&r.Splits)
			grow(&r.TrainErrors)
			for e := range r.Overfit {
				grow(&r.Overfit[e])
			}
		}
	}
	return new(big.Int).Quo(&t.scale, among)
}

// AddSums records counts that are complete but for their divisor; nil is 1.
func (t *Tally) AddSums(candidate int, sums *Sums, among *big.Int) {
	factor := t.factor(among)
	t.row(candidate).add(sums, factor)
}

// Add sums out the free items of a group (Theorem 2). One pass over their law
// serves all of its terms.
func (t *Tally) Add(g Group) {
	if !g.Free.Possible() {
		return
	}
	factor := t.factor(g.Among)
	low, high := g.Free.Support()
	atMost := t.prefixSums(g, factor)
	all := hypergeom.Binomial(g.Free.Items, g.Free.Drawn)
	all.Mul(all, factor)
	freeErrors := hypergeom.Binomial(g.Free.Items-1, g.Free.Drawn-1)
	freeErrors.Mul(freeErrors.Mul(freeErrors, big.NewInt(int64(g.Free.Marked))), factor)

	// Terms of one candidate are summed before they meet the long integers.
	whole := Sums{Overfit: make([]big.Int, len(t.question.Eps))}
	var scratch, small, splits big.Int
	one := big.NewInt(1)
	for i, term := range g.Terms {
		r, weight := t.row(term.Candidate), term.Weight
		if weight == nil {
			weight = one
		}
		whole.Splits.Add(&whole.Splits, weight)
		addProduct(&whole.TrainErrors, weight, small.SetInt64(int64(term.TrainErrors)), &scratch)
		for e, threshold := range r.thresholds {
			if slack := threshold - term.TrainErrors; slack >= high {
				whole.Overfit[e].Add(&whole.Overfit[e], weight)
			} else if slack >= low {
				addProduct(&r.Overfit[e], atMost[slack-low], term.Weight, &scratch)
			}
		}
		if i+1 < len(g.Terms) && g.Terms[i+1].Candidate == term.Candidate {
			continue
		}
		addProduct(&r.TrainErrors, freeErrors, &whole.Splits, &scratch)
		addProduct(&r.TrainErrors, all, &whole.TrainErrors, &scratch)
		r.Splits.Add(&r.Splits, splits.Mul(all, &whole.Splits))
		for e := range whole.Overfit {
			if whole.Overfit[e].Cmp(&whole.Splits) == 0 {
				r.Overfit[e].Add(&r.Overfit[e], &splits)
			} else {
				addProduct(&r.Overfit[e], all, &whole.Overfit[e], &scratch)
			}
			whole.Overfit[e].SetInt64(0)
		}
		whole.Splits.SetInt64(0)
		whole.TrainErrors.SetInt64(0)
	}
	for _, reach := range g.Uniform {
		if reach.Slack >= low {
			count := all
			if reach.Slack < high {
				count = atMost[reach.Slack-low]
			}
			if g.Among != nil {
				count = small.Mul(count, g.Among)
			}
			addProduct(&t.uniform[reach.Eps], count, reach.Weight, &scratch)
		}
	}
}

// prefixSums returns factor * G(s) at index s - low, for the s inside the
// support that the group asks for.
func (t *Tally) prefixSums(g Group, factor *big.Int) []*big.Int {
	low, high := g.Free.Support()
	var sums []*big.Int
	want := func(s int) {
		if s < low || s >= high {
			return
		}
		if more := s - low + 1 - len(sums); more > 0 {
			sums = append(sums, make([]*big.Int, more)...)
		}
		if sums[s-low] == nil {
			sums[s-low] = new(big.Int)
		}
	}
	for _, term := range g.Terms {
		for _, threshold := range t.row(term.Candidate).thresholds {
			want(threshold - term.TrainErrors)
		}
	}
	for _, reach := range g.Uniform {
		want(reach.Slack)
	}
	if sums == nil {
		return nil
	}
	var sum big.Int
	for s, count := range g.Free.Counts() {
		sum.Add(&sum, count)
		if wanted := sums[s-low]; wanted != nil {
			wanted.Mul(&sum, factor)
		}
		if s-low == len(sums)-1 {
			break
		}
	}
	return sums
}

// Answer divides the counts by the number of splits.
func (t *Tally) Answer() split.Answer {
	question := t.question
	total := hypergeom.Binomial(question.Items, question.Train)
	total.Mul(total, &t.scale)
	zeros := func() []split.Quantity {
		list, zero := make([]split.Quantity, len(t.errors)), split.Exactly(new(big.Rat))
		for a := range list {
			list[a] = zero
		}
		return list
	}
	answer := split.Answer{Chosen: zeros()}
	for e := 0; question.Contributions && e < len(question.Eps); e++ {
		answer.Contributions = append(answer.Contributions, zeros())
	}
	sum := Sums{Overfit: make([]big.Int, len(question.Eps))}
	var allErrors, scratch big.Int
	for a, r := range t.rows {
		sum.add(&r.Sums, nil)
		addProduct(&allErrors, &r.Splits, big.NewInt(int64(t.errors[a])), &scratch)
		answer.Chosen[a] = split.Fraction(&r.Splits, total)
		for e, shares := range answer.Contributions {
			shares[a] = split.Fraction(&r.Overfit[e], total)
		}
	}
	answer.MeanTrainError = split.Fraction(&sum.TrainErrors, scratch.Mul(total, big.NewInt(int64(question.Train))))
	answer.MeanTestError = split.Fraction(allErrors.Sub(&allErrors, &sum.TrainErrors), scratch.Mul(total, big.NewInt(int64(question.Test()))))
	for e := range question.Eps {
		answer.Q = append(answer.Q, split.Fraction(&sum.Overfit[e], total))
		if question.Uniform {
			answer.R = append(answer.R, split.Fraction(&t.uniform[e], total))
		}
	}
	return answer
}
