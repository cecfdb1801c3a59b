// Package rules is a rule induction machine of the form in Vorontsov (2008): it
// learns short conjunctions for each class, and lets them vote with weights.
//
// The slides do not give their search. This one is stochastic gradient boosting
// of the multinomial log loss, with one conjunction as each step. It has a single
// setting for every data set.
package rules

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/overfit/overfit/learn"
	"github.com/overfit/overfit/learn/internal/cut"
	"github.com/overfit/overfit/matrix"
)

// A Test is the kind of a condition. A missing value passes only Missing.
type Test uint8

// The tests, in pairs of opposites.
const (
	AtMost Test = iota // a number is at most the value
	Above
	Is // a category is the value
	IsNot
	Missing
	Known
)

func (t Test) String() string { return [...]string{"<=", ">", "=", "!=", "is missing", "is known"}[t] }

// A Condition tests one feature.
type Condition struct {
	Feature int
	Test    Test
	Value   float64 // a threshold, or the index of a category
}

// passing returns the values that pass the test. Each test is a range of values, or
// its outside, so that the loop has no branch on the data.
func (c Condition) passing(values []float64) matrix.Bits {
	low, high, outside, missing := math.Inf(-1), math.Inf(1), false, false
	switch c.Test {
	case AtMost, Above:
		high, outside = c.Value, c.Test == Above
	case Is, IsNot:
		low, high, outside = c.Value, c.Value, c.Test == IsNot
	case Missing:
		outside, missing = true, true
	}
	passes, flip, keepMissing := matrix.NewBits(len(values)), -bit(outside), -bit(missing)
	for k := range passes {
		var inside, known, all uint64
		for _, x := range slices.Backward(values[64*k : min(len(values), 64*k+64)]) {
			inside, known, all = inside<<1|bit(x >= low)&bit(x <= high), known<<1|bit(!math.IsNaN(x)), all<<1|1
		}
		passes[k] = (inside^flip)&known | (all^known)&keepMissing
	}
	return passes
}

func column(rows [][]float64, feature int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[feature]
	}
	return values
}

// knownValues returns a feature's values that are not missing, in ascending order.
func knownValues(rows [][]float64, feature int) []float64 {
	known := slices.DeleteFunc(column(rows, feature), math.IsNaN)
	slices.Sort(known)
	return known
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Describe writes the condition in the names of the features.
func (c Condition) Describe(features []learn.Feature) string {
	feature := features[c.Feature]
	words := feature.Name + " " + c.Test.String()
	switch c.Test {
	case AtMost, Above:
		return words + " " + cut.Format(c.Value)
	case Is, IsNot:
		return words + " " + feature.Categories[int(c.Value)]
	}
	return words
}

// A Rule votes for its class on the rows that pass all of its conditions.
type Rule struct {
	Conditions []Condition // at least one
	Weight     float64     // positive, in units of log odds
	Gain       float64     // about how much it raised the log likelihood of the train items
	Covered    int         // the train items that it covers
	Right      int         // those of them that are of its class
}

// Describe writes the conditions, joined by "and".
func (r *Rule) Describe(features []learn.Feature) string {
	words := make([]string, len(r.Conditions))
	for i, c := range r.Conditions {
		words[i] = c.Describe(features)
	}
	return strings.Join(words, " and ")
}

// A Model predicts the class with the most votes, the first among equals.
type Model struct {
	Priors []float64 // the votes that each class has before any rule
	Rules  [][]Rule  // by class, those with the greatest gain first
}

// Predict returns the class of each row.
func (m *Model) Predict(rows [][]float64) []int {
	classes, most := make([]int, len(rows)), slices.Repeat([]float64{math.Inf(-1)}, len(rows))
	for class := range m.Rules {
		for i, votes := range m.Votes(class, rows) {
			if votes > most[i] {
				classes[i], most[i] = class, votes
			}
		}
	}
	return classes
}

// Votes returns, for each row, a class's prior plus the weights of its rules that
// cover the row.
func (m *Model) Votes(class int, rows [][]float64) []float64 {
	votes, rules := slices.Repeat([]float64{m.Priors[class]}, len(rows)), m.Rules[class]
	for covered := range m.Covers(class, rows) {
		for i := range covered.All() {
			votes[i] += rules[0].Weight
		}
		rules = rules[1:]
	}
	return votes
}

// Covers makes the model a [learn.Committee]. It tests each distinct condition once.
func (m *Model) Covers(class int, rows [][]float64) iter.Seq[matrix.Bits] {
	return func(yield func(matrix.Bits) bool) {
		passing, covered := map[Condition]matrix.Bits{}, matrix.NewBits(len(rows))
		columns := map[int][]float64{} // by feature, to be read in one run
		for _, rule := range m.Rules[class] {
			for n, c := range rule.Conditions {
				if columns[c.Feature] == nil {
					columns[c.Feature] = column(rows, c.Feature)
				}
				if passing[c] == nil {
					passing[c] = c.passing(columns[c.Feature])
				}
				if n == 0 {
					copy(covered, passing[c])
				}
				for k, word := range passing[c] {
					covered[k] &= word
				}
			}
			if !yield(covered) {
				return
			}
		}
	}
}
