package linear

import (
	"errors"
	"fmt"
	"slices"

	"github.com/overfit/overfit/bound"
	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/learn/internal/cut"
	"github.com/overfit/overfit/matrix"
)

// Thresholds lists the classifiers that call x positive where x > t, for a sample
// of one dimension, in the order of t. No item's result changes twice along them,
// so the chain method of package exact applies.
func Thresholds(sample Sample) (*Family, error) {
	if err := sample.check(); err != nil {
		return nil, err
	}
	if len(sample.Points[0]) != 1 {
		return nil, errors.New("thresholds need exactly one feature")
	}
	most := mostVectors(len(sample.Points))
	sites := sitesOf(sample, max(1, most-1))
	if sites == nil {
		return nil, fmt.Errorf("a table of %s holds at most %s: round the feature, or take a random sample of the rows",
			text.Count(len(sample.Points), "item"), text.Count(most, "threshold"))
	}
	family := &Family{Layers: bound.Profile{}, Whole: true, Sufficient: true, Counted: true, Lowest: true}
	if !rising(sample, sites) {
		family.warn("reversed", "The positive class fits better below a threshold, and these classifiers put it above. overfit learn linear tries both directions.")
	}
	var columns []matrix.Column
	l := allNegative(sample)
	add := func(test string, t float64) {
		family.Layers[l.errors]++
		columns = append(columns, matrix.Column{Name: sample.name(0) + test + cut.Format(t), Errors: slices.Clone(l.wrong)})
	}
	add(" > ", sites[len(sites)-1].point[0])
	for i := len(sites) - 1; i > 0; i-- {
		l.flip(&sites[i])
		add(" > ", cut.Between(sites[i-1].point[0], sites[i].point[0]))
	}
	l.flip(&sites[0])
	add(" >= ", sites[0].point[0])
	slices.Reverse(columns)
	var err error
	family.Table, err = matrix.New(matrix.Spec{Items: len(sample.Points), IDs: sample.IDs, Columns: columns})
	return family, err
}

// rising reports whether the best threshold with the positive class above it is
// at least as good as the best with that class below.
func rising(sample Sample, sites []site) bool {
	l := allNegative(sample)
	least, most := l.errors, l.errors
	for i := range slices.Backward(sites) {
		l.flip(&sites[i])
		least, most = min(least, l.errors), max(most, l.errors)
	}
	return least <= len(sample.Points)-most
}
