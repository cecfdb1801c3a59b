package exact

import (
	"context"
	"fmt"
	"math/big"

	"github.com/overfit/overfit/internal/count"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// Pair plans the blockwise method in floating point, for a set in which at most
// two candidates can win (Theorem 8). It reaches millions of items, where the
// fractions of [Blockwise] grow too long. It supports every tie rule, and R.
func Pair(set *matrix.Set, question split.Question) (Plan, error) {
	c, err := contendersOf(set, question)
	if err != nil {
		return Plan{}, err
	}
	if len(c.Errors) > 2 {
		return Plan{}, fmt.Errorf("the pair formula needs at most 2 candidates that can win, and there are %d", len(c.Errors))
	}
	last := len(c.Errors) - 1
	both := (c.Errors[0] + c.Errors[last] - c.Vectors[0].Distance(c.Vectors[last])) / 2
	pair := count.Pair{Both: both, Only: [2]int{c.Errors[0] - both, c.Errors[last] - both}}
	pair.Copies[1] = c.Copies[last]
	if last == 1 { // otherwise the first is a copy that never wins
		pair.Copies[0] = c.Copies[0]
	}
	run := func(ctx context.Context, work split.Work) (split.Answer, error) {
		answer, err := pair.Float(ctx, question, work)
		if err != nil {
			return answer, err
		}
		if last == 0 {
			answer.Chosen = []split.Quantity{split.Exactly(big.NewRat(1, 1))}
		}
		for e, shares := range answer.Contributions {
			answer.Contributions[e] = shares[1-last:]
		}
		return c.restore(answer), nil
	}
	return Plan{Method: "blockwise", Seconds: pair.Seconds(question), Run: run}, nil
}
