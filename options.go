package overfit

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// Options say which splits to study, and how. The zero value gives the
// command's defaults.
type Options struct {
	Train   split.TrainSize // counts groups, where the table has them
	Eps     []split.Eps     // nil picks a range that suits the data
	Ties    split.Ties
	Uniform bool // also find R
	Rare    bool // where sampling sees too few splits overfit, aim draws at them; see [montecarlo.Sharpen]
	Method  Method
	Splits  int64 // for Monte Carlo; 0 draws enough for the printed digits
	Seed    uint64

	Confidence float64 // of the bounds; 0 means 0.95
	Baseline   string  // the name of a candidate to compare the winner with
	Curves     bool    // also follow the luck over the number of candidates and of items

	split.Work
}

func (o Options) confidence() float64 { return cmp.Or(o.Confidence, 0.95) }

// question fills in the defaults that depend on the table.
func (o Options) question(losses *matrix.Losses) (split.Question, error) {
	if losses.Capacities != nil && losses.Units < 2 {
		return split.Question{}, errors.New("all items are in one group, and a split needs 2: use finer groups, or none")
	}
	sizes, err := o.Train.Of(losses.Units)
	if err != nil {
		if losses.Capacities != nil {
			err = fmt.Errorf("%w (it counts groups)", err)
		}
		return split.Question{}, err
	}
	question := split.Question{Sizes: sizes, Ties: o.Ties, Eps: o.Eps, Uniform: o.Uniform}
	if len(question.Eps) == 0 {
		question.Eps = defaultEps(losses, sizes)
	}
	return question, question.CheckFor(losses.Units)
}

// defaultEps goes by the items, where the sizes may count groups.
func defaultEps(losses *matrix.Losses, sizes split.Sizes) []split.Eps {
	items := losses.Capacity / losses.Scale
	train := int(int64(items) * int64(sizes.Train) / int64(sizes.Items))
	return split.DefaultEps(split.Sizes{Items: items, Train: train}, float64(losses.Totals[losses.Best()])/float64(losses.Capacity))
}
