package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/overfit/overfit/matrix"
)

func init() { suites["exact"] = benchExact }

var tieRules = []string{"pessimistic", "optimistic", "random"}

// noisyThresholds cuts a row of items at different places, in shuffled order.
// The labels change in the middle, and the given share of them is flipped.
func noisyThresholds(items, candidates int, noise float64) matrix.Spec {
	rng := rand.New(rand.NewPCG(2, 2))
	positive := make([]bool, items)
	for i := range positive {
		positive[i] = (2*i >= items) != (rng.Float64() < noise)
	}
	cuts := rng.Perm(items + 1)
	return synthetic(items, candidates, func(*rand.Rand) matrix.Column {
		wrong := matrix.NewBits(items)
		for i, label := range positive {
			if (i >= cuts[0]) != label {
				wrong.Add(i)
			}
		}
		cuts = cuts[1:]
		return matrix.Column{Errors: wrong}
	})
}

func bestColumns(table *matrix.Table, n int) *matrix.Table {
	order := make([]int, table.Candidates())
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(table.Mean(b), table.Mean(a)) })
	return must(table.Columns(order[:n]))
}

// timeRules times a command under each tie rule, and checks the kind of its Q.
// A limit of 0 is no target.
func (b *bench) timeRules(name, kind string, limit time.Duration, args ...string) {
	var slowest time.Duration
	var methods, cells []string
	for _, ties := range tieRules {
		var output []byte
		took := fastest(2, func() { output = run(b.binary, append(args, "--json", "--ties", ties)...).output })
		var result struct {
			Method      struct{ Name string }
			Overfitting []struct{ Q struct{ Kind string } }
		}
		check(json.Unmarshal(output, &result))
		if got := result.Overfitting[0].Q.Kind; got != kind {
			check(fmt.Errorf("%s with %s ties: Q is %s, not %s", name, ties, got, kind))
		}
		slowest, methods, cells = max(slowest, took), append(methods, result.Method.Name), append(cells, figure(took.Seconds()))
	}
	target := ""
	if limit > 0 {
		target = verdict(limit.String(), slowest <= limit)
	}
	row(slices.Concat([]string{name, strings.Join(slices.Compact(methods), ", ")}, cells, []string{target})...)
}

func benchExact(b *bench) {
	header("`analyze --method exact`, whole process", "Method", "Pessimistic, s", "Optimistic, s", "Random, s", "Target")
	analyze := func(name string, limit time.Duration, table *matrix.Table, flags ...string) {
		b.timeRules(name, "exact", limit, append([]string{"analyze", b.scratchCSV(table), "--method", "exact"}, flags...)...)
	}
	made := func(spec matrix.Spec) *matrix.Table { return must(matrix.New(spec)) }
	analyze("28 x 100, random", 5*time.Second, made(incompressible(28, 100)))
	analyze("28 x 100, mostly ties", 5*time.Second, made(variations(matrix.NewBits(28), 28, 100, 2)))
	analyze("28 x 100, random, with R", 5*time.Second, made(incompressible(28, 100)), "--uniform")
	analyze("28 x 400, mostly ties", 0, made(variations(matrix.NewBits(28), 28, 400, 3)))
	path := filepath.Join(b.data, "matrices", "swebench_verified.csv")
	if _, err := os.Stat(path); err == nil {
		analyze("best 3 of swebench_verified", 10*time.Second, bestColumns(loadTable(path), 3))
	}
	analyze("200 thresholds, 200 items, 10% noise", time.Second, made(noisyThresholds(200, 200, 0.1)))
	analyze("200 thresholds, 200 items, 20% noise", time.Second, made(noisyThresholds(200, 200, 0.2)))
	analyze("200 thresholds, 200 items, pure noise", 0, made(noisyThresholds(200, 200, 0.5)))
	analyze("200 thresholds, 200 items, 20% noise, with R", 0, made(noisyThresholds(200, 200, 0.2)), "--uniform")

	header("`family`, whole process", "Method", "Pessimistic, s", "Optimistic, s", "Random, s", "Target")
	for _, size := range []struct {
		items int
		kind  string
		limit time.Duration
	}{{2000, "exact", time.Second}, {1_000_000, "rounded", 2 * time.Second}} {
		model := func(limit time.Duration, format string, shares ...float64) {
			var counts []any
			for _, share := range shares {
				counts = append(counts, int(share*float64(size.items)))
			}
			line := fmt.Sprintf(format, counts...) + fmt.Sprintf(" --items %d", size.items)
			b.timeRules("`"+line+"`", size.kind, limit, strings.Fields("family "+line)...)
		}
		model(size.limit, "chain --base %d --lengths %d", 0.1, 0.5)
		model(size.limit, "unimodal --base %d --lengths %d,%d", 0.1, 0.25, 0.25)
		model(size.limit, "pair --both %d --first %d --second %d", 0.1, 0.2, 0.2)
		model(0, "neighborhood --base %d --lengths %d", 0.1, 0.25)
		model(0, "pencil --base %d --lengths %d,%d,%d", 0.1, 0.05, 0.05, 0.02)
		model(0, "interval --base %d --boundary %d --layers %d", 0.05, 0.05, 0.01)
	}
}
