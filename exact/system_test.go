package exact

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/overfit/overfit/internal/oracle"
	"github.com/overfit/overfit/split"
)

func TestRecurrentTermsReadBackAndMatchTheOracle(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for trial := range 150 {
		items := 2 + rng.IntN(8)
		columns, question := oracle.RandomColumns(rng, items, 1+rng.IntN(8)), randomQuestion(rng, items, split.Ties(1+trial%2), false)
		table, _ := tableOf(t, columns...)
		system, err := RecurrentSystem(t.Context(), table, question.Ties)
		if err != nil {
			t.Fatal(err)
		}
		var written bytes.Buffer
		if err := (SystemFile{system, question.Train}).Write(&written); err != nil {
			t.Fatal(err)
		}
		file, err := ReadSystem(&written)
		if err != nil || file.Train != question.Train || *file.Ties != question.Ties {
			t.Fatalf("read back %+v, %v", file, err)
		}
		if warnings, err := file.Check(t.Context(), question.Sizes); err != nil || warnings != nil {
			t.Fatalf("%q: %v, %v", columns, warnings, err)
		}
		answer, _ := file.Answer(t.Context(), question, split.Work{})
		wantTruth(t, answer, columns, question, equal)
	}
}

// Theorem 3: one term for each split describes any algorithm, here one that
// draws among its ties.
func TestOneTermPerSplit(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	for range 40 {
		items := 2 + rng.IntN(6)
		columns, question := oracle.RandomColumns(rng, items, 1+rng.IntN(5)), randomQuestion(rng, items, split.Random, false)
		table, set := tableOf(t, columns...)
		system := System{Table: table, Ties: &question.Ties}
		for mask := range uint64(1) << items {
			var sides [2][]int
			for item := range items {
				sides[mask>>item&1] = append(sides[mask>>item&1], item)
			}
			byErrors := make([][]int, items+1)
			for j, a := range set.Of {
				errors := (set.Errors[a] + len(sides[1]) - set.Vectors[a].Distance([]uint64{mask})) / 2
				byErrors[errors] = append(byErrors[errors], j)
			}
			for len(byErrors[0]) == 0 {
				byErrors = byErrors[1:]
			}
			for _, j := range byErrors[0] {
				system.Terms = append(system.Terms, Term{j, sides[1], sides[0], big.NewRat(1, int64(len(byErrors[0])))})
			}
		}
		if _, err := system.Check(t.Context(), question.Sizes); err != nil {
			t.Fatal(err)
		}
		answer, _ := system.Answer(t.Context(), question, split.Work{})
		wantTruth(t, answer, columns, question, equal)
	}
}

// Theorem 4: beside a candidate without errors, Q sums P_a over m_a >= eps k.
func TestQBesideAPerfectCandidate(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for trial := range 60 {
		columns := append(oracle.RandomColumns(rng, 12, 6), strings.Repeat("0", 12))
		question := randomQuestion(rng, 12, split.Ties(trial%3), false)
		answer := solved(t, Blockwise, columns, question)
		for e, eps := range question.Eps {
			sum := new(big.Rat)
			for j, column := range columns {
				if int64(strings.Count(column, "1")) >= eps.CeilTimes(int64(question.Test())) {
					sum.Add(sum, answer.Chosen[j].Exact)
				}
			}
			if !equal(answer.Q[e], sum) {
				t.Fatalf("%q, %+v: Q = %v, want %v", columns, question, answer.Q[e].Exact, sum)
			}
		}
	}
}

// Theorem 2 would give 1/3 to a term that has one item in both sets, and that
// no split satisfies.
func TestErratum7OverlappingSetsAreRefused(t *testing.T) {
	table, _ := tableOf(t, "000")
	system := System{Table: table, Terms: []Term{{Generating: []int{0}, Destroying: []int{0}}}}
	_, err := system.Answer(t.Context(), split.Question{Sizes: split.Sizes{Items: 3, Train: 1}}, split.Work{})
	if err == nil || !strings.Contains(err.Error(), "disjoint") {
		t.Errorf("got %v", err)
	}
}

// The simplified procedure can be tighter than formula (11), which gives 4/3 here.
func TestErratum9SimplifiedProcedure(t *testing.T) {
	question := split.Question{Sizes: split.Sizes{Items: 3, Train: 1}, Ties: split.Pessimistic, Eps: []split.Eps{split.NewEps(1, 4)}}
	if got := solved(t, Simplified, []string{"000", "001", "010"}, question).Q[0]; !equal(got, big.NewRat(1, 1)) {
		t.Errorf("got %v, want 1", got.Exact)
	}
}

func TestCheckFindsFaults(t *testing.T) {
	long := strings.Repeat("0", 98)
	for _, c := range []struct{ want, file string }{
		{"sum to 0", `{"candidates": [{"errors": "0000", "terms": [{"generating": [1]}]}]}`},
		// These two sum to 1 on average.
		{"sum to 2", `{"candidates": [{"errors": "0000", "terms": [{"generating": [1]}, {"generating": [2]}]}]}`},
		{"must sum to 1", `{"candidates": [{"errors": "00` + long + `", "terms": [{"generating": [1]}, {"generating": [2]}]}]}`},
		{"no probability", `{"candidates": [{"errors": "00", "terms": [{"weight": 2}]}, {"errors": "01", "terms": [{"weight": -1}]}]}`},
		{"pessimistic ties", `{"ties": "pessimistic", "candidates": [{"errors": "00", "terms": [{}]}, {"errors": "01"}]}`},
		{"random ties", `{"ties": "random", "candidates": [{"errors": "00", "terms": [{}]}, {"errors": "01"}]}`},
		{"not among", `{"candidates": [{"errors": "00", "terms": [{"destroying": [0]}]}]}`},
		{"not_erm", `{"candidates": [{"errors": "00"}, {"errors": "01", "terms": [{}]}]}`},
		{"terms_sampled", `{"candidates": [{"errors": "00` + long + `", "terms": [{"weight": 0.25}, {"weight": "3/4"}]}]}`},
	} {
		file, err := ReadSystem(strings.NewReader(c.file))
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := file.Check(t.Context(), split.Sizes{Items: file.Table.Items(), Train: file.Table.Items() / 2})
		if !(err != nil && strings.Contains(err.Error(), c.want) || len(warnings) == 1 && warnings[0].Code == c.want) {
			t.Errorf("%s: got %v, %v; want %q", c.file, warnings, err, c.want)
		}
	}
}

func FuzzReadSystem(f *testing.F) {
	f.Add(`{"train": 1, "ties": "random", "candidates": [{"name": "a", "errors": "01", "terms": [{"generating": [1], "weight": "1/3"}]}]}`)
	f.Add(`{"candidates": [{"errors": "010", "terms": [{"destroying": [2, 3], "weight": -1.5e2}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ReadSystem(strings.NewReader(text))
		if err != nil {
			return
		}
		_, _ = file.Check(t.Context(), split.Sizes{Items: file.Table.Items(), Train: 1})
		var first, second bytes.Buffer
		_ = file.Write(&first)
		again, err := ReadSystem(bytes.NewReader(first.Bytes()))
		if err != nil || again.Write(&second) != nil || first.String() != second.String() {
			t.Errorf("%s does not read back: %v", &first, err)
		}
	})
}

func TestWeightsNeedACommonDenominator(t *testing.T) {
	table, _ := tableOf(t, "0000")
	system := System{Table: table}
	for i := range int64(2000) {
		system.Terms = append(system.Terms, Term{Weight: big.NewRat(1, 1e9+i)})
	}
	if _, err := system.Check(t.Context(), split.Sizes{Items: 4, Train: 2}); err == nil || !strings.Contains(err.Error(), "simpler fractions") {
		t.Errorf("got %v", err)
	}
}
