package exact

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// Bracket plans two runs of the recurrent method in which a candidate keeps at
// most budget terms for each subset of the items on which the best candidates
// disagree. One run discards the lightest negative terms, which leaves upper bounds
// (Theorem 5). The other discards positive ones, which leaves lower bounds (Remark
// 3). A quantity whose two bounds meet is exact.
func Bracket(set *matrix.Set, question split.Question, budget int) (Plan, error) {
	if budget < 1 {
		return Plan{}, errors.New("the budget must be at least 1 term")
	}
	// Clamping each candidate's share makes the lower bound of Q tighter.
	detailed := question
	detailed.Contributions = true
	upper, err := pruned(set, detailed, pruning{-1, budget})
	if err != nil {
		return Plan{}, err
	}
	lower, err := pruned(set, detailed, pruning{+1, budget})
	if err != nil {
		return Plan{}, err
	}
	run := func(ctx context.Context, work split.Work) (split.Answer, error) {
		high, err := upper.Run(ctx, work)
		if err != nil {
			return high, err
		}
		low, err := lower.Run(ctx, work)
		if err != nil {
			return low, err
		}
		answer := split.Answer{
			MeanTrainError: between(low.MeanTrainError.Exact, high.MeanTrainError.Exact),
			MeanTestError:  between(low.MeanTestError.Exact, high.MeanTestError.Exact),
			Chosen:         eachBetween(low.Chosen, high.Chosen),
		}
		for e := range question.Eps {
			least, most := clampedSum(low.Contributions[e]), clampedSum(high.Contributions[e])
			answer.Q = append(answer.Q, between(least, most))
			if question.Contributions {
				answer.Contributions = append(answer.Contributions, eachBetween(low.Contributions[e], high.Contributions[e]))
			}
		}
		return answer, nil
	}
	return Plan{Method: "bracket", Seconds: upper.Seconds + lower.Seconds, Run: run}, nil
}

// Simplified plans the paper's simplified procedure, which never spawns a
// term. Every quantity of its answer is the exact value of an upper bound
// (Theorem 5), and may be above 1.
func Simplified(set *matrix.Set, question split.Question) (Plan, error) {
	plan, err := pruned(set, question, pruning{-1, 1})
	plan.Method = "simplified"
	return plan, err
}

func pruned(set *matrix.Set, question split.Question, p pruning) (Plan, error) {
	c, err := contendersOf(set, question)
	if err != nil {
		return Plan{}, err
	}
	r, err := newRecurrence(c, question)
	if err != nil {
		return Plan{}, err
	}
	r.pruning = p
	return r.plan(question, probeSeconds/2)
}

func clamp(x *big.Rat) *big.Rat {
	if one := big.NewRat(1, 1); x.Cmp(one) > 0 {
		return one
	}
	if x.Sign() < 0 {
		return new(big.Rat)
	}
	return x
}

func clampedSum(shares []split.Quantity) *big.Rat {
	sum := new(big.Rat)
	for _, share := range shares {
		sum.Add(sum, clamp(share.Exact))
	}
	return sum
}

// between returns the share that lies between two bounds, rounded outwards.
func between(low, high *big.Rat) split.Quantity {
	if low, high = clamp(low), clamp(high); low.Cmp(high) == 0 {
		return split.Exactly(low)
	}
	outwards := func(x *big.Rat, towards float64) float64 {
		f, exact := x.Float64()
		if exact {
			return f
		}
		return math.Nextafter(f, towards)
	}
	q := split.Quantity{Kind: split.Bracket, Low: outwards(low, 0), High: outwards(high, 1)}
	q.Value = (q.Low + q.High) / 2
	return q
}

func eachBetween(low, high []split.Quantity) []split.Quantity {
	list := make([]split.Quantity, len(low))
	for a := range list {
		list[a] = between(low[a].Exact, high[a].Exact)
	}
	return list
}
