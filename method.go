package overfit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/montecarlo"
	"github.com/overfit/overfit/split"
)

// A Method is a way to go over the splits.
type Method string

// The methods. The empty one is Auto.
const (
	Auto       Method = "auto"       // an exact method where one is cheap, else Monte Carlo
	MonteCarlo Method = "montecarlo" // sampled splits
	Exact      Method = "exact"      // the cheapest of those below that fits the question
	Enumerate  Method = "enumerate"  // every split
	Blockwise  Method = "blockwise"  // a few candidates; see [exact.Blockwise]
	Recurrent  Method = "recurrent"  // a few alike best candidates; see [exact.Recurrent]
	Chain      Method = "chain"      // thresholds; see [exact.Chain]
)

// MethodNames lists what [ParseMethod] takes.
func MethodNames() []string {
	return []string{string(Auto), string(MonteCarlo), string(Exact), string(Enumerate), string(Blockwise), string(Recurrent), string(Chain)}
}

// ParseMethod reads a method's name.
func ParseMethod(name string) (Method, error) {
	if !slices.Contains(MethodNames(), strings.ToLower(name)) {
		return "", fmt.Errorf("%q is no method: choose from %s", name, strings.Join(MethodNames(), ", "))
	}
	return Method(strings.ToLower(name)), nil
}

// Limits on an exact method, in estimated seconds on one core.
const (
	cheapSeconds    = 0.3  // for Auto
	fractionSeconds = 10.0 // where the pair formula offers the same numbers in floating point
)

// A Procedure records how an answer was found.
type Procedure struct {
	Method Method // the one that ran, never Auto or Exact
	split.Question

	// For Monte Carlo; see [montecarlo.Result].
	Splits    int64
	Seed      uint64
	Dropped   int
	DropBound float64
	Rare      bool // a small Q or R comes from aimed splits
}

// solve answers the question about the distinct candidates, by the method of
// the options.
func solve(ctx context.Context, losses *matrix.Losses, question split.Question, options Options) (split.Answer, Procedure, error) {
	plan, err := planExact(losses, question, options.Method)
	if err != nil {
		return split.Answer{}, Procedure{}, err
	}
	if plan != nil {
		answer, err := plan.Run(ctx, options.Work)
		// The recurrent method can outgrow its estimate.
		if auto := options.Method == Auto || options.Method == ""; !auto || !errors.Is(err, exact.ErrOutOfReach) {
			return answer, Procedure{Method: Method(plan.Method), Question: question}, err
		}
	}
	if options.Rare && losses.Set == nil {
		return split.Answer{}, Procedure{}, montecarlo.ErrCannotAim
	}
	sampled, err := montecarlo.Run(ctx, losses, question, montecarlo.Settings{Splits: options.Splits, Seed: options.Seed, Work: options.Work})
	aimed := false
	if err == nil && options.Rare {
		aimed, err = sharpen(ctx, losses, question, sampled.Answer, options)
	}
	return sampled.Answer, Procedure{
		Method: MonteCarlo, Question: question,
		Splits: sampled.Splits, Seed: options.Seed, Dropped: sampled.Dropped, DropBound: sampled.DropBound, Rare: aimed,
	}, err
}

// sharpen reports whether aimed splits replaced any of the answer's estimates.
func sharpen(ctx context.Context, losses *matrix.Losses, question split.Question, answer split.Answer, options Options) (bool, error) {
	plain := slices.Concat(answer.Q, answer.R)
	err := montecarlo.Sharpen(ctx, losses, question, answer, montecarlo.Settings{Seed: options.Seed, Work: options.Work})
	return !slices.Equal(plain, slices.Concat(answer.Q, answer.R)), err
}

// planExact returns nil where Monte Carlo is to run.
func planExact(losses *matrix.Losses, question split.Question, method Method) (*exact.Plan, error) {
	if method == MonteCarlo {
		return nil, nil
	}
	if method == Auto || method == "" {
		if plan, err := planWithin(losses, question, Exact, cheapSeconds); err == nil {
			return &plan, nil
		}
		return nil, nil
	}
	if _, err := ParseMethod(string(method)); err != nil {
		return nil, err
	}
	plan, err := planWithin(losses, question, method, exact.ReachableSeconds)
	switch {
	case err == nil:
		return &plan, nil
	case !errors.Is(err, exact.ErrOutOfReach):
		return nil, fmt.Errorf("%w (--method auto finds a method that fits)", err)
	case method == Exact:
		return nil, fmt.Errorf("%w; use --method montecarlo, or fewer candidates", err)
	}
	return nil, fmt.Errorf("%w; use --method montecarlo, or auto", err)
}

// planWithin plans an exact method that takes at most the given seconds.
func planWithin(losses *matrix.Losses, question split.Question, method Method, seconds float64) (plan exact.Plan, err error) {
	set := losses.Set
	switch {
	case method == Enumerate, method == Exact && set == nil:
		plan, err = exact.EnumerateLosses(losses, question)
	case set == nil:
		if err = matrix.ErrDependentItems; losses.Scale > 1 {
			err = matrix.ErrGraded
		}
	case method == Blockwise:
		plan, err = exact.Blockwise(set, question)
	case method == Recurrent:
		plan, err = exact.Recurrent(set, question)
	case method == Chain:
		plan, err = exact.Chain(set, question)
	default:
		plan, err = exact.Cheapest(set, question, seconds)
	}
	patience := fractionSeconds
	if method != Exact {
		patience *= 3
	}
	if method != Enumerate && set != nil && (errors.Is(err, exact.ErrOutOfReach) || plan.Seconds > patience) {
		if rounded, err := exact.Pair(set, question); err == nil && rounded.Seconds <= max(seconds, fractionSeconds) { // sampling is no faster
			return rounded, nil
		}
	}
	if err != nil {
		return plan, err
	}
	return plan, plan.Within(seconds)
}
