package paper

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"path/filepath"
	"strings"

	"github.com/overfit/overfit/internal/output"
	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/report"
	"github.com/overfit/overfit/split"
)

// A Report is the results of one run.
type Report struct {
	Results []Result
	Skipped []string // a sentence for each experiment that could not run
	Seed    uint64
}

// Index is the name of the page that [Report.Save] writes.
const Index = "index.html"

// Save writes each figure as SVG and PNG, each table as CSV, and the index page
// into a folder that exists.
func (r Report) Save(ctx context.Context, folder string, work split.Work) error {
	var names []string
	var writers []func(io.Writer) error
	for _, result := range r.Results {
		names, writers = append(names, result.Name+".png", result.Name+".svg"), append(writers, result.Figure.PNG, result.Figure.SVG)
		for _, table := range result.Tables {
			names, writers = append(names, table.Name+".csv"), append(writers, table.write)
		}
	}
	err := parallel.Each(ctx, work, len(names), func(i int) error { return output.WriteFile(ctx, filepath.Join(folder, names[i]), writers[i]) })
	if err != nil {
		return err
	}
	return output.WriteFile(ctx, filepath.Join(folder, Index), r.page)
}

func (t Table) write(w io.Writer) error { return csv.NewWriter(w).WriteAll(t.Rows) }

// Text writes each claim and measurement for a terminal.
func (r Report) Text(w io.Writer) error {
	var blocks []string
	for _, result := range r.Results {
		block := text.Wrap(result.Name+": ", result.Title) + text.Wrap("  claim:    ", result.Claim) + text.Wrap("  measured: ", result.Measured)
		if result.Tasks != nil {
			errors := result.Tables[1]
			block += "\n" + text.Wrap("  ", errors.Caption) + text.Table("l"+strings.Repeat("r", len(errors.Rows[0])-1), withoutSizes(errors.Rows))
		}
		blocks = append(blocks, block)
	}
	for _, sentence := range r.Skipped {
		blocks = append(blocks, text.Wrap("Skipped: ", sentence))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// withoutSizes drops the two columns after the first, to fit the screen.
func withoutSizes(rows [][]string) (narrow [][]string) {
	for _, row := range rows {
		narrow = append(narrow, append([]string{row[0]}, row[3:]...))
	}
	return narrow
}

// JSON writes the same for programs, with the UCI tasks if they ran.
func (r Report) JSON(w io.Writer) error {
	type experiment struct {
		Name     string `json:"name"`
		Title    string `json:"title"`
		Claim    string `json:"claim"`
		Measured string `json:"measured"`
	}
	out := struct {
		Schema        int          `json:"schema"`
		Seed          uint64       `json:"seed"`
		Experiments   []experiment `json:"experiments"`
		Skipped       []string     `json:"skipped"`
		Tasks         []Task       `json:"tasks,omitempty"`
		MeanTestError *float64     `json:"mean_test_error,omitempty"`
	}{Schema: report.Schema, Seed: r.Seed, Skipped: append([]string{}, r.Skipped...)}
	for _, result := range r.Results {
		out.Experiments = append(out.Experiments, experiment{result.Name, result.Title, result.Claim, result.Measured})
		if result.Tasks != nil {
			out.Tasks, out.MeanTestError = result.Tasks, new(0.0)
			for _, task := range result.Tasks {
				*out.MeanTestError += task.TestError / float64(len(result.Tasks))
			}
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

const pageHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The papers' experiments, repeated</title>
<style>
body { font: 16px/1.45 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; color: #111; background: #fff }
table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { border-bottom: 1px solid #ddd; padding: .3rem .7rem; text-align: left; vertical-align: top }
.numbers td:not(:first-child), .numbers th:not(:first-child) { text-align: right }
img { max-width: 100% }
</style>
<h1>The papers' experiments, repeated</h1>
<p>The paper is K. V. Vorontsov, <cite>Exact Combinatorial Bounds on the Probability of Overfitting for Empirical Risk
Minimization</cite> (2010). The slides are his <cite>Towards tight generalization bounds</cite> (2008).
Q is the chance that the chosen classifier's test error is at least eps above its train error, and R the chance that any
classifier's is. Each CSV file says which numbers are estimates, and gives their standard errors.</p>
`

func (r Report) page(w io.Writer) error {
	var page strings.Builder
	add := func(format string, words ...string) {
		escaped := make([]any, len(words))
		for i, word := range words {
			escaped[i] = html.EscapeString(word)
		}
		fmt.Fprintf(&page, format+"\n", escaped...)
	}
	page.WriteString(pageHead)
	add("<table>\n<tr><th>Experiment<th>The source claims<th>We measure")
	for _, result := range r.Results {
		add(`<tr><td><a href="#%s">%s</a><td>%s<td>%s`, result.Name, result.Title, result.Claim, result.Measured)
	}
	add("</table>")
	for _, sentence := range r.Skipped {
		add("<p>Skipped: %s</p>", sentence)
	}
	for _, result := range r.Results {
		add(`<h2 id="%[1]s">%[2]s</h2>`+"\n"+`<img src="%[1]s.svg" alt="%[3]s">`, result.Name, result.Title, result.Measured)
		add(`<p><a href="%[1]s.svg">SVG</a> · <a href="%[1]s.png">PNG</a> · <a href="%[1]s.csv">CSV</a></p>`, result.Name)
		for _, table := range result.Tables[1:] {
			add(`<p>%s <a href="%s.csv">CSV</a></p>`+"\n"+`<table class="numbers">`, table.Caption, table.Name)
			cell := "<th>%s"
			for _, row := range table.Rows {
				add("<tr>"+strings.Repeat(cell, len(row)), row...)
				cell = "<td>%s"
			}
			add("</table>")
		}
	}
	add("<p>Made by <code>overfit reproduce --seed %s</code>.</p>\n</html>", fmt.Sprint(r.Seed))
	_, err := io.WriteString(w, page.String())
	return err
}
