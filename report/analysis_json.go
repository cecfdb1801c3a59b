package report

import (
	"io"

	"github.com/overfit/overfit"
)

// An Analysis is a result of [overfit.Analyze] with an account of its input.
type Analysis struct {
	overfit.Result
	Source  string   // what was read
	Reading []string // how it was read
}

type inputJSON struct {
	Source     string   `json:"source,omitempty"`
	Reading    []string `json:"reading,omitempty"`
	Items      int      `json:"items"`
	Candidates int      `json:"candidates"`
	Distinct   int      `json:"distinct"`
}

type methodJSON struct {
	Name      overfit.Method `json:"name"`
	Train     int            `json:"train"`
	Test      int            `json:"test"`
	Ties      string         `json:"ties"`
	Splits    int64          `json:"splits,omitempty"`
	Seed      *uint64        `json:"seed,omitempty"`
	Dropped   int            `json:"dropped,omitempty"`
	DropBound float64        `json:"drop_bound,omitempty"`
}

func methodOf(p overfit.Procedure) methodJSON {
	out := methodJSON{
		Name: p.Method, Train: p.Train, Test: p.Test(), Ties: p.Ties.String(),
		Splits: p.Splits, Dropped: p.Dropped, DropBound: p.DropBound,
	}
	if p.Method == overfit.MonteCarlo {
		out.Seed = &p.Seed
	}
	return out
}

type winnerJSON struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
}

type candidateJSON struct {
	Name   string        `json:"name"`
	Score  float64       `json:"score"`
	Chosen *quantityJSON `json:"chosen,omitempty"`
}

type analysisJSON struct {
	Schema         int               `json:"schema"`
	Input          inputJSON         `json:"input"`
	Method         methodJSON        `json:"method"`
	Winner         winnerJSON        `json:"winner"`
	MeanTrainError *quantityJSON     `json:"mean_train_error,omitempty"`
	MeanTestError  *quantityJSON     `json:"mean_test_error,omitempty"`
	Overfitting    []overfittingJSON `json:"overfitting"`
	Candidates     []candidateJSON   `json:"candidates"`
	Warnings       []warningJSON     `json:"warnings"`
}

// JSON writes the analysis for programs.
func (a Analysis) JSON(w io.Writer) error {
	out := analysisJSON{
		Schema:         Schema,
		Input:          inputJSON{a.Source, a.Reading, a.Table.Items(), a.Table.Candidates(), a.Distinct},
		Method:         methodOf(a.Procedure),
		Winner:         winnerJSON{a.Table.Name(a.Winner), a.Table.Mean(a.Winner)},
		MeanTrainError: quantityOf(a.MeanTrainError),
		MeanTestError:  quantityOf(a.MeanTestError),
		Overfitting:    overfittingOf(a.Procedure.Eps, a.Answer),
		Candidates:     make([]candidateJSON, a.Table.Candidates()),
		Warnings:       warningsOf(a.Warnings),
	}
	for j := range out.Candidates {
		out.Candidates[j] = candidateJSON{a.Table.Name(j), a.Table.Mean(j), quantityOf(at(a.Chosen, j))}
	}
	return writeJSON(w, out)
}
