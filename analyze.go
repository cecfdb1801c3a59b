// Package overfit says how much of a best-of-many score is luck.
//
// Given what each of D candidates scored on each of L items, [Analyze] splits
// the items in every way or in many, chooses the best candidate on one side and
// tests it on the other. This is the combinatorial theory of K. V. Vorontsov,
// "Exact Combinatorial Bounds on the Probability of Overfitting for Empirical
// Risk Minimization", Pattern Recognition and Image Analysis 20(3), 2010.
package overfit

import (
	"context"
	"fmt"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// A Result is the finished analysis of a table. The candidates of its Answer
// are the table's columns.
type Result struct {
	Table     *matrix.Table
	Distinct  int // columns, after merging duplicates
	Winner    int // the best column on all items, the first among equals
	Procedure Procedure
	split.Answer
}

// Analyze studies the choice of the best candidate of a table.
func Analyze(ctx context.Context, table *matrix.Table, options Options) (Result, error) {
	losses, err := table.Losses()
	if err != nil {
		return Result{}, err
	}
	question, err := options.question(losses)
	if err != nil {
		return Result{}, err
	}
	answer, procedure, err := solve(ctx, losses, question, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Table: table, Distinct: len(losses.Totals), Winner: table.Best(),
		Procedure: procedure, Answer: answer.PerColumn(losses.Duplicates, question.Ties),
	}
	result.warnOfDuplicates(losses.Duplicates)
	return result, nil
}

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, split.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

func (r *Result) warnOfDuplicates(duplicates matrix.Duplicates) {
	for column, distinct := range duplicates.Of {
		if twin := duplicates.Last[distinct]; twin != column {
			r.warn("duplicate_candidates", "%s merged, such as %q = %q.",
				text.Count(len(duplicates.Of)-len(duplicates.Last), "duplicate"), r.Table.Name(column), r.Table.Name(twin))
			return
		}
	}
}
