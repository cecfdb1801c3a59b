package load_test

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/overfit/overfit/internal/oracle"
	"github.com/overfit/overfit/load"
)

func loadPublic(t *testing.T, pattern string, options load.Options) (*load.Input, error) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(oracle.PublicData(t, "."), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s matches no file (%v)", pattern, err)
	}
	return load.Files(t.Context(), paths, options)
}

func TestPublicTablesAgreeWithEncodingCSV(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(oracle.PublicData(t, "matrices"), "*.csv"))
	twins := map[string]string{oracle.PublicData(t, "long/humaneval_plus.jsonl"): oracle.PublicData(t, "matrices/humaneval_plus.csv")}
	for _, path := range paths {
		twins[path] = path
	}
	for path, wide := range twins {
		input, err := load.Files(t.Context(), []string{path}, load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(wide)
		want, _ := csv.NewReader(strings.NewReader(string(data))).ReadAll()
		if !slices.EqualFunc(cellsOf(input.Table), want, slices.Equal) || input.Warnings != nil {
			t.Errorf("%s differs from %s, or has the warnings %v", path, wide, input.Warnings)
		}
	}
}

// The sums are those that the tools report, or that their publishers counted.
func TestPublicLogs(t *testing.T) {
	for _, c := range []struct {
		pattern string
		options load.Options
		items   int
		sums    []float64
	}{
		{pattern: "lm-eval/2024_no_filter_key/meta*", items: 50, sums: []float64{46}},
		{pattern: "lm-eval/2024_no_filter_key/arc*", items: 120, sums: []float64{64}},
		{"lm-eval/2024_no_filter_key/arc*/*", load.Options{Score: []string{"acc_norm"}}, 120, []float64{67}},
		{pattern: "lm-eval/2025_two_models_gsm8k", items: 3, sums: []float64{1, 2}},
		{pattern: "lm-eval/2025_two_models_multi_task", items: 9, sums: []float64{3, 6}},
		{pattern: "inspect/eval_three_models_epochs", items: 10, sums: []float64{6, 7, 6.6}},
		{pattern: "inspect/eval_zstd/recompressed*", items: 10, sums: []float64{6.6}},
		{pattern: "inspect/older/log_streaming.eval", items: 2, sums: []float64{1.5}},
		{pattern: "inspect/older/log_formats.*", items: 1, sums: []float64{0, 0}},
		{pattern: "inspect/older/*mj7*", items: 10, sums: []float64{8}},
		{pattern: "inspect/json/*qwen*", items: 3, sums: []float64{1}},
		{pattern: "inspect/json/*sonnet*", items: 5, sums: []float64{5}},
		{pattern: "inspect/json/*pubmed*", items: 2, sums: []float64{2}},
		{pattern: "inspect/json_partial_credit", items: 26, sums: []float64{15.5, 12.5}},
		{pattern: "promptfoo/v3_14*", items: 7, sums: []float64{6, 6, 6, 6, 5, 6, 1, 3, 3, 4, 5, 3, 5, 3}},
		{pattern: "promptfoo/v3_two*", items: 4, sums: []float64{4, 4}},
		{pattern: "swebench/run_report", items: 300, sums: []float64{10, 8, 1, 29}},
		{"swebench/run_report/*0805*", load.Options{Missing: load.MissingDropItems}, 55, []float64{10, 8}},
	} {
		input, err := loadPublic(t, "formats/"+c.pattern, c.options)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		var sums []float64
		for j := range input.Table.Candidates() {
			sums = append(sums, math.Round(input.Table.Mean(j)*float64(input.Table.Items())*1e6)/1e6)
		}
		if input.Table.Items() != c.items || !slices.Equal(sums, c.sums) {
			t.Errorf("%s: %d items with the sums %v, want %d and %v", c.pattern, input.Table.Items(), sums, c.items, c.sums)
		}
	}
	for pattern, cause := range map[string]string{
		"inspect/older/*dPiJifo*": "no scores", "inspect/eval_zstd/retry*": "no scores", "promptfoo/v2_cli.json": "version 2",
	} {
		if _, err := loadPublic(t, "formats/"+pattern, load.Options{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error about %q", pattern, err, cause)
		}
	}
}

func TestPublicGradedTable(t *testing.T) {
	input, err := loadPublic(t, "long/livecodebench.jsonl", load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	table, fractional := input.Table, 0
	for j := range table.Candidates() {
		for _, score := range table.Column(j).Scores {
			if score > 0 && score < 1 {
				fractional++
			}
		}
	}
	if best := table.Mean(table.Best()); table.Items() != 400 || table.Candidates() != 58 || fractional != 2792 || math.Abs(best-0.5127) > 1e-4 {
		t.Errorf("%d by %d with %d fractions and a best mean of %v", table.Items(), table.Candidates(), fractional, best)
	}
}

func TestPublicDataSets(t *testing.T) {
	for name, want := range map[string][3]int{ // rows, columns and cells that are "?"
		"crx": {690, 16, 67}, "german": {1000, 21, 0}, "hepatitis": {155, 20, 167}, "horse-colic": {300, 28, 1605},
		"hypothyroid": {3163, 26, 5329}, "bupa": {345, 7, 0}, "promoters": {106, 3, 0},
	} {
		grid, err := load.ReadGrid(t.Context(), oracle.PublicData(t, "uci/"+name+".data"), load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := [3]int{len(grid.Rows), len(grid.Rows[0])}
		for _, cell := range slices.Concat(grid.Rows...) {
			if cell == "?" {
				got[2]++
			}
		}
		if got != want || grid.Header != nil {
			t.Errorf("%s: got %v under the header %q, want %v and none", name, got, grid.Header, want)
		}
	}
}
