// Package rules is a rule induction machine of the form in Vorontsov (2008): it
// learns short conjunctions for each class, and lets them vote with weights.
//
// The slides do not give their search. This one is stochastic gradient boosting
// of the multinomial log loss, with one conjunction as each step. It has a single
// setting for every data set.
package rules

import (
	"math"
	"slices"
	"strings"

	"github.com/overfit/overfit/learn"
	"github.com/overfit/overfit/learn/internal/cut"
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

// Holds reports whether a row passes the test.
func (c Condition) Holds(row []float64) bool {
	switch x := row[c.Feature]; c.Test {
	case AtMost:
		return x <= c.Value
	case Above:
		return x > c.Value
	case Is:
		return x == c.Value
	case IsNot:
		return x != c.Value && !math.IsNaN(x)
	default:
		return math.IsNaN(x) == (c.Test == Missing)
	}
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
	Conditions []Condition
	Weight     float64 // positive, in units of log odds
	Covered    int     // the train items that it covers
	Right      int     // those of them that are of its class
}

// Covers reports whether a row passes every condition.
func (r *Rule) Covers(row []float64) bool {
	for _, c := range r.Conditions {
		if !c.Holds(row) {
			return false
		}
	}
	return true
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
	Rules  [][]Rule  // by class, those that move the votes most first
}

// Predict returns the class of a row.
func (m *Model) Predict(row []float64) int {
	votes := m.Votes(row)
	return slices.Index(votes, slices.Max(votes))
}

// Votes returns each class's prior plus the weights of its rules that cover a row.
func (m *Model) Votes(row []float64) []float64 {
	votes := slices.Clone(m.Priors)
	for class, rules := range m.Rules {
		for i := range rules {
			if rules[i].Covers(row) {
				votes[class] += rules[i].Weight
			}
		}
	}
	return votes
}

// Members makes the model a [learn.Committee].
func (m *Model) Members(class int) []func(row []float64) bool {
	members := make([]func([]float64) bool, len(m.Rules[class]))
	for i := range members {
		members[i] = m.Rules[class][i].Covers
	}
	return members
}
