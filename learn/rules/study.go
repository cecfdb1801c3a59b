package rules

import (
	"context"
	"math/rand/v2"

	"github.com/overfit/overfit/learn"
)

// Study is [learn.Study] for the machine, with the shatter coefficient of its rules.
func Study(ctx context.Context, data *learn.Data, options learn.Options) (learn.Result, error) {
	if err := data.Check(); err != nil {
		return learn.Result{}, err
	}
	options.Rules = ShatterCoefficient(data)
	return learn.Study(ctx, data, Machine{}, options)
}

// TrainSeeded is [Train] with random numbers from a seed.
func TrainSeeded(ctx context.Context, data *learn.Data, seed uint64) (*Model, error) {
	return Train(ctx, data, rand.New(rand.NewPCG(seed, 1)))
}
