package learn

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/split"
)

// Options say which splits to study. The zero value is 20 x 2-fold
// cross-validation, as in Vorontsov (2008).
type Options struct {
	Train split.TrainSize
	Eps   []split.Eps // nil picks a range that suits the results
	// Repeats is the number of random orders of the items, 20 if 0. Each gives two
	// splits, which train on its first items and on its last. With half the items
	// in train, they are the folds of a 2-fold cross-validation.
	Repeats int
	// Independent takes only the first split from each order.
	Independent bool
	Seed        uint64

	// The shatter coefficients on this data, or upper bounds on them, of the
	// learner's models and of a committee's rules. They enter r1 alone. nil is 2^L.
	Models, Rules *big.Int
	split.Work
}

// A Result is the study of a learner.
type Result struct {
	Sizes   split.Sizes
	Repeats int
	Splits  int
	Seed    uint64
	Outcome // of the models
	// Classes has the outcome for the rules of each class, where the models are
	// committees. It is nil for a class that got rules in fewer than two repeats.
	Classes []*Outcome
}

// Study trains a learner on random splits of the data. The learner sees the
// train items alone. The same seed gives the same result on any number of threads.
func Study(ctx context.Context, data *Data, learner Learner, options Options) (Result, error) {
	if err := data.Check(); err != nil {
		return Result{}, err
	}
	sizes, err := options.Train.Of(len(data.Rows))
	if err != nil {
		return Result{}, err
	}
	repeats, folds := cmp.Or(options.Repeats, 20), 2
	if repeats < 2 {
		return Result{}, errors.New("an error can be estimated only from 2 repeats or more")
	}
	if options.Independent {
		folds = 1
	}
	models := make([][]trial, repeats*folds)
	rules := make([][][]trial, repeats*folds) // by split, then class
	err = parallel.Each(ctx, options.Work, len(models), func(n int) error {
		order := stream(options.Seed, n/folds, 0).Perm(sizes.Items)
		if n%folds == 1 {
			slices.Reverse(order)
		}
		train := order[:sizes.Train]
		model, err := learner.Fit(ctx, data.subset(train), stream(options.Seed, n/folds, 1+n%folds))
		if err != nil {
			return err
		}
		j := newJudge(data, train)
		if models[n], err = j.model(model); err != nil {
			return err
		}
		if committee, ok := model.(Committee); ok {
			for class := range data.Classes {
				rules[n] = append(rules[n], j.rules(committee, class))
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}

	result := Result{Sizes: sizes, Repeats: repeats, Splits: len(models), Seed: options.Seed}
	result.Outcome = *newSample(sizes, folds, models).outcome(options.Eps, options.Models)
	if !slices.ContainsFunc(rules, func(classes [][]trial) bool { return classes == nil }) {
		for class := range data.Classes {
			ofClass := make([][]trial, len(rules))
			for n := range rules {
				ofClass[n] = rules[n][class]
			}
			result.Classes = append(result.Classes, newSample(sizes, folds, ofClass).outcome(options.Eps, options.Rules))
		}
	}
	return result, nil
}

// stream returns the random numbers for one use within one repeat.
func stream(seed uint64, repeat, use int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(repeat))
	key[16] = byte(use)
	mixer := rand.NewChaCha8(key)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}
