package overfit

import (
	"context"

	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// Choice is the part of [Analyze] that goes over the splits, without the verdict
// on the winner. The candidates of its answer are the table's columns.
func Choice(ctx context.Context, table *matrix.Table, options Options) (split.Answer, Procedure, error) {
	losses, err := table.Losses()
	if err != nil {
		return split.Answer{}, Procedure{}, err
	}
	return choose(ctx, losses, options)
}

func choose(ctx context.Context, losses *matrix.Losses, options Options) (split.Answer, Procedure, error) {
	question, err := options.question(losses)
	if err != nil {
		return split.Answer{}, Procedure{}, err
	}
	question.Uniform = question.Uniform && options.Method != Recurrent
	answer, procedure, err := solve(ctx, losses, question, options)
	if err != nil {
		return split.Answer{}, Procedure{}, err
	}
	if options.Uniform && !question.Uniform {
		answer.Warnings = append(answer.Warnings, split.Warning{Code: "no_uniform", Message: "The recurrent method does not give R; --method auto does."})
	}
	return answer.PerColumn(losses.Duplicates, question.Ties), procedure, nil
}
