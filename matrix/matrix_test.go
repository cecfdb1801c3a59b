package matrix

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestDuplicatesMergeInTheOrderOfTheirLastColumn(t *testing.T) {
	table, _ := FromErrors("110", "001", "110", "000", "001")
	set, err := table.Set()
	if got := fmt.Sprint(set.Errors, set.Duplicates); err != nil || got != "[2 0 1] {[2 1 2] [2 3 4] [0 2 0 1 2]}" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadTablesAreRefused(t *testing.T) {
	for name, spec := range map[string]Spec{
		"no candidate": {Items: 2},
		"stray bits":   {Items: 2, Columns: []Column{{Errors: Bits{4}}}},
		"short column": {Items: 2, Columns: []Column{{Scores: []float64{1}}}},
		"not a number": {Items: 1, Columns: []Column{{Scores: []float64{math.NaN()}}}},
		"above one":    {Items: 1, Columns: []Column{{Scores: []float64{1.5}}}},
		"short labels": {Items: 2, Groups: []string{"a"}, Columns: []Column{{Errors: Bits{1}}}},
	} {
		if _, err := New(spec); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
}

func TestDerivedTables(t *testing.T) {
	table, _ := FromScores([]string{"a", "b"}, [][]float64{{1, 0.9}, {0, 0.25}, {1, 1}})
	if _, err := table.Set(); !errors.Is(err, ErrGraded) {
		t.Errorf("a graded table gave a set: %v", err)
	}
	rows, _ := table.Rows([]int{1, 1, 2})
	cut, _ := table.Threshold(0.9)
	second, _ := table.Columns([]int{1})
	got := []float64{rows.Mean(0), rows.Mean(1), cut.Mean(1), second.Score(0, 0), float64(table.Best())}
	if !slices.Equal(got, []float64{1.0 / 3, 0.5, 2.0 / 3, 0.9, 1}) || cut.Graded() {
		t.Errorf("got %v", got)
	}
}

func TestScaleIsTheLeastCommonDenominator(t *testing.T) {
	for _, c := range []struct {
		scores  []float64
		scale   int
		rounded bool
	}{
		{[]float64{0.5, 1.0 / 3, 0.25}, 12, false},
		{[]float64{float64(float32(0.7)), 0}, 10, false},
		{[]float64{0.3333, 1}, 10_000, false},
		{[]float64{0.123457, 0.765433, 0.000001}, 65_520, true},
	} {
		table, _ := New(Spec{Items: len(c.scores), Columns: []Column{{Scores: c.scores}}})
		if losses, _ := table.Losses(); losses.Scale != c.scale || losses.Rounded != c.rounded {
			t.Errorf("%v: scale %d, rounded %v", c.scores, losses.Scale, losses.Rounded)
		}
	}
}

func TestAGroupStaysInOneStratum(t *testing.T) {
	table, _ := New(Spec{Items: 3, Groups: []string{"g", "h", "g"}, Strata: []string{"x", "x", "y"}, Columns: []Column{{Errors: Bits{1}}}})
	if _, err := table.Losses(); err == nil || !strings.Contains(err.Error(), `"g"`) {
		t.Errorf("got %v", err)
	}
}
