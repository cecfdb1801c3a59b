package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

func init() { suites["learn"] = benchLearn }

// scratchDataSet writes normal points whose class is the sign of the first two
// coordinates' sum, with noise of the given spread.
func (b *bench) scratchDataSet(items, features int, noise float64) string {
	rng := rand.New(rand.NewPCG(1, 1))
	var file bytes.Buffer
	for range items {
		score := noise * rng.NormFloat64()
		for j := range features {
			x := rng.NormFloat64()
			if fmt.Fprintf(&file, "%.6f,", x); j < 2 {
				score += x
			}
		}
		fmt.Fprintln(&file, score > 0)
	}
	path := filepath.Join(b.scratch, "data.csv")
	check(os.WriteFile(path, file.Bytes(), 0o666))
	return path
}

func benchLearn(b *bench) {
	out, data := filepath.Join(b.scratch, "figures"), filepath.Join(b.data, "uci")
	header("Whole process", "Seconds", "Target")
	timed := func(name string, limit time.Duration, args ...string) []byte {
		done, target := run(b.binary, args...), ""
		if limit > 0 {
			target = verdict(limit.String(), done.wall <= limit)
		}
		row(name, figure(done.wall.Seconds()), target)
		return done.output
	}
	study := func(algorithm string, items, features int, noise float64) {
		timed(fmt.Sprintf("`learn %s` on %d x %d, noise %v", algorithm, items, features, noise), 0,
			"learn", algorithm, b.scratchDataSet(items, features, noise), "--class", "last")
	}
	timed("`reproduce all` without `uci`", 10*time.Second, "reproduce", "all", "--out", out)
	var uci struct {
		Tasks []struct {
			Name      string
			Error     float64 `json:"test_error"`
			Stderr    float64
			Published map[string]float64
		}
		Mean float64 `json:"mean_test_error"`
	}
	if _, err := os.Stat(data); err == nil {
		check(json.Unmarshal(timed("`reproduce uci`", 45*time.Second, "reproduce", "uci", "--data", data, "--out", out, "--json"), &uci))
	}
	study("rules", 1000, 20, 0.5)
	study("rules", 20_000, 20, 0.5)
	study("thresholds", 200, 1, 0.5)
	study("linear", 200, 2, 0.5)
	study("linear", 1000, 2, 0.5)
	study("linear", 200, 5, 0)
	if uci.Tasks == nil {
		return
	}

	header("Rule machine, 20 x 2-fold", "Test error, %", "LogicPro in the slides, %", "Target")
	var published float64
	for _, task := range uci.Tasks {
		published += 100 * task.Published["LogicPro"] / float64(len(uci.Tasks))
		row(task.Name, fmt.Sprintf("%.1f ± %.2f", 100*task.Error, 100*task.Stderr), fmt.Sprintf("%.1f", 100*task.Published["LogicPro"]), "")
	}
	row("mean", fmt.Sprintf("%.1f", 100*uci.Mean), fmt.Sprintf("%.1f", published),
		verdict("16.8", uci.Mean <= 0.168)+"; "+verdict("aim of 15.5", uci.Mean <= 0.155))
}
