package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/overfit/overfit/learn"
)

func holds(c Condition, row []float64) bool {
	x := row[c.Feature]
	if math.IsNaN(x) {
		return c.Test == Missing
	}
	return [...]bool{AtMost: x <= c.Value, Above: x > c.Value, Is: x == c.Value, IsNot: x != c.Value, Missing: false, Known: true}[c.Test]
}

func covers(conditions []Condition, row []float64) bool {
	return !slices.ContainsFunc(conditions, func(c Condition) bool { return !holds(c, row) })
}

// concept has three classes that depend on a number, a category and a missing
// value, beside noise and a category with more values than there are bins.
func concept(rng *rand.Rand, items int) *learn.Data {
	data := &learn.Data{Classes: []string{"a", "b", "c", "absent"}, Features: []learn.Feature{
		{Name: "size"}, {Name: "colour", Categories: []string{"red", "green", "blue"}}, {Name: "dose"}, {Name: "noise"},
		{Name: "town", Categories: make([]string, 400)},
	}}
	for range items {
		row, class := []float64{rng.Float64(), float64(rng.IntN(3)), rng.Float64(), rng.NormFloat64(), float64(rng.IntN(400))}, 0
		if rng.IntN(5) == 0 {
			row[2], class = math.NaN(), 2
		} else if row[0] > 0.4 && row[1] != 1 {
			class = 1
		}
		if rng.IntN(10) == 0 {
			row[4] = math.NaN()
		}
		data.Rows, data.Labels = append(data.Rows, row), append(data.Labels, class)
	}
	return data
}

func TestLearnsAConcept(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	train, test := concept(rng, 600), concept(rng, 2000)
	model, err := Train(t.Context(), train, 1)
	if err != nil {
		t.Fatal(err)
	}
	wrong := 0
	for i, class := range model.Predict(test.Rows) {
		votes := slices.Clone(model.Priors)
		for y, rules := range model.Rules {
			for _, rule := range rules {
				if covers(rule.Conditions, test.Rows[i]) {
					votes[y] += rule.Weight
				}
			}
		}
		if class != slices.Index(votes, slices.Max(votes)) {
			t.Fatalf("row %d: predicted %d with the votes %v", i, class, votes)
		}
		if class != test.Labels[i] {
			wrong++
		}
	}
	if wrong > 20 {
		t.Errorf("%d errors on 2000 new items of a concept that two rules express", wrong)
	}
	if got := model.Rules[2][0].Describe(train.Features); got != "dose is missing" {
		t.Errorf("the strongest rule of the third class is %q", got)
	}
	// The counts come from the bins, so this holds the two forms of a condition equal.
	for class, rules := range model.Rules {
		for _, rule := range rules {
			covered, right := 0, 0
			for i, row := range train.Rows {
				if covers(rule.Conditions, row) {
					if covered++; train.Labels[i] == class {
						right++
					}
				}
			}
			if covered != rule.Covered || right != rule.Right || rule.Weight <= 0 || len(rule.Conditions) > mostConditions {
				t.Fatalf("%+v covers %d, %d rightly", rule, covered, right)
			}
		}
	}
}

func TestRandomLabelsStayAtChance(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	data := concept(rng, 400)
	data.Classes = data.Classes[:2]
	for i := range data.Labels {
		data.Labels[i] = rng.IntN(2)
	}
	result, err := Study(t.Context(), data, learn.Options{Repeats: 3})
	if err != nil || math.Abs(result.MeanTestError.Value-0.5) > 0.08 || result.MeanTrainError.Value > 0.3 {
		t.Errorf("train error %v and test error %v (%v)", result.MeanTrainError.Value, result.MeanTestError.Value, err)
	}
}

// On data with every combination of values the count is exact, and on a part of
// it an upper bound.
func TestShatterCoefficientAgainstBruteForce(t *testing.T) {
	nan := math.NaN()
	full := &learn.Data{Features: []learn.Feature{{}, {Categories: make([]string, 5)}, {Categories: make([]string, 2)}, {}}}
	for _, a := range []float64{0, 1, 2, 3, nan} {
		for b := range 5 {
			for c := range 2 {
				full.Rows = append(full.Rows, []float64{a, float64(b), float64(c), 7})
			}
		}
	}
	var conditions []Condition
	for j, feature := range full.Features {
		conditions = append(conditions, Condition{j, Missing, 0}, Condition{j, Known, 0})
		for value := range 5 {
			if feature.Categories == nil {
				conditions = append(conditions, Condition{j, AtMost, float64(value)}, Condition{j, Above, float64(value)})
			} else {
				conditions = append(conditions, Condition{j, Is, float64(value)}, Condition{j, IsNot, float64(value)})
			}
		}
	}
	for _, rows := range [][][]float64{full.Rows, full.Rows[13:44], full.Rows[:3]} {
		distinct := map[string]bool{}
		for i, x := range conditions {
			for j, y := range conditions[:i+1] {
				for _, z := range conditions[:j+1] {
					var covered []int
					for k, row := range rows {
						if covers([]Condition{x, y, z}, row) {
							covered = append(covered, k)
						}
					}
					if covered != nil {
						distinct[fmt.Sprint(covered)] = true
					}
				}
			}
		}
		got := int(shatterCoefficient(&learn.Data{Features: full.Features, Rows: rows}).Int64())
		if got < len(distinct) || got > 1<<len(rows) || len(rows) == len(full.Rows) && got != len(distinct) {
			t.Errorf("%d rows: got %d for %d distinct rules", len(rows), got, len(distinct))
		}
	}
}
