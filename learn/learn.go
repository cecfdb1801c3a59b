// Package learn studies a learning algorithm as the other packages study a fixed
// table: train on one side of a random split, test on the other, and compare.
// It measures what Vorontsov (2008) defines for any algorithm: the probability
// of overfitting, the local and the effective shatter coefficient, the shatter
// profile, and the four factors by which the VC bound is too high.
//
// The sub-packages hold a rule induction machine, and linear and threshold
// classifiers.
package learn

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/overfit/overfit/matrix"
)

// A Learner is a learning algorithm.
type Learner interface {
	// Fit learns from the train items, which it must not change, and in which a
	// class may be absent. It is called from several threads at once, and takes
	// all its randomness from rng.
	Fit(ctx context.Context, train *Data, rng *rand.Rand) (Model, error)
}

// A Model is what a [Learner] returns.
type Model interface {
	// Predict returns the class of each row, as an index of [Data.Classes].
	Predict(rows [][]float64) []int
}

// A Committee is a model made of rules, which [Study] also studies class by
// class. A rule errs on the items of its class that it leaves out, and on the
// items of other classes that it covers.
type Committee interface {
	Model
	// Covers yields, for each rule of a class, the rows that it covers. The set
	// may be reused between steps, and must not be changed.
	Covers(class int, rows [][]float64) iter.Seq[matrix.Bits]
}

// A Feature describes one position of a row.
type Feature struct {
	Name       string
	Categories []string // nil for a number; else the value is an index of this list
}

// Data is a labelled data set.
type Data struct {
	Features []Feature
	Classes  []string
	Rows     [][]float64 // one value per item and feature; NaN is missing
	Labels   []int       // each item's class
	IDs      []string    // each item's name in a table of results; nil numbers them from 1
}

// Check reports whether the parts fit together.
func (d *Data) Check() error {
	if len(d.Rows) == 0 || len(d.Rows) != len(d.Labels) || d.IDs != nil && len(d.IDs) != len(d.Rows) {
		return errors.New("a data set needs at least one row, and one label for each")
	}
	for i, row := range d.Rows {
		if len(row) != len(d.Features) {
			return fmt.Errorf("row %d has %d values for %d features", i+1, len(row), len(d.Features))
		}
		if d.Labels[i] < 0 || d.Labels[i] >= len(d.Classes) {
			return fmt.Errorf("row %d has the label %d, and there are %d classes", i+1, d.Labels[i], len(d.Classes))
		}
	}
	return nil
}

// subset returns the given items in that order, without ids. It shares their rows.
func (d *Data) subset(items []int) *Data {
	subset := &Data{Features: d.Features, Classes: d.Classes, Rows: make([][]float64, len(items)), Labels: make([]int, len(items))}
	for k, i := range items {
		subset.Rows[k], subset.Labels[k] = d.Rows[i], d.Labels[i]
	}
	return subset
}

// Counts returns the number of items in each class.
func (d *Data) Counts() []int {
	counts := make([]int, len(d.Classes))
	for _, class := range d.Labels {
		counts[class]++
	}
	return counts
}
