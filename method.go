package overfit

import (
	"context"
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
	Enumerate  Method = "enumerate"  // every split
)

// MethodNames lists what [ParseMethod] takes.
func MethodNames() []string { return []string{string(Auto), string(MonteCarlo), string(Enumerate)} }

// ParseMethod reads a method's name.
func ParseMethod(name string) (Method, error) {
	if !slices.Contains(MethodNames(), strings.ToLower(name)) {
		return "", fmt.Errorf("%q is no method: choose from %s", name, strings.Join(MethodNames(), ", "))
	}
	return Method(strings.ToLower(name)), nil
}

// The estimated seconds, on one core, up to which an exact method is taken.
const (
	cheapSeconds     = 0.3 // by Auto
	reachableSeconds = 600 // on request
)

// A Procedure records how an answer was found.
type Procedure struct {
	Method Method // the one that ran, never Auto
	split.Question

	// For Monte Carlo; see [montecarlo.Result].
	Splits    int64
	Seed      uint64
	Dropped   int
	DropBound float64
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
		return answer, Procedure{Method: Method(plan.Method), Question: question}, err
	}
	sampled, err := montecarlo.Run(ctx, losses, question, montecarlo.Settings{Splits: options.Splits, Seed: options.Seed, Work: options.Work})
	return sampled.Answer, Procedure{
		Method: MonteCarlo, Question: question,
		Splits: sampled.Splits, Seed: options.Seed, Dropped: sampled.Dropped, DropBound: sampled.DropBound,
	}, err
}

// planExact returns nil where Monte Carlo is to run.
func planExact(losses *matrix.Losses, question split.Question, method Method) (*exact.Plan, error) {
	switch method {
	case MonteCarlo:
		return nil, nil
	case Auto, "":
		if plan, err := exact.EnumerateLosses(losses, question); err == nil && plan.Seconds <= cheapSeconds {
			return &plan, nil
		}
		return nil, nil
	case Enumerate:
		plan, err := exact.EnumerateLosses(losses, question)
		if err == nil && plan.Seconds > reachableSeconds {
			err = fmt.Errorf("%s would take about %.1g seconds: use --method montecarlo", plan.Method, plan.Seconds)
		}
		return &plan, err
	}
	return nil, fmt.Errorf("%q is no method", method)
}
