package family

import (
	"errors"
	"fmt"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/montecarlo"
	"github.com/overfit/overfit/split"
)

// general answers the question from the table: exactly where that is quick, and
// otherwise by sampling.
func (s *solver) general(table *matrix.Table, question split.Question) (Result, error) {
	set, err := table.Set()
	if err != nil {
		return Result{}, err
	}
	plan, err := exact.Cheapest(set, question, max(quickSeconds, s.fractionSeconds()))
	if err == nil {
		var result Result
		// The recurrent method can outgrow its estimate.
		if result, err = s.run(plan, table, set); !errors.Is(err, exact.ErrOutOfReach) {
			return result, err
		}
	}
	if s.Arithmetic == Fractions {
		return Result{}, fmt.Errorf("%w; use --arithmetic auto", err)
	}
	sampled, err := montecarlo.Run(s.ctx, set.Losses(), question, montecarlo.Settings{Splits: s.Splits, Seed: s.Seed, Work: s.Work})
	if err != nil {
		return Result{}, err
	}
	result := resultOf(table, set, sampled.Answer, s.Ties)
	result.Method, result.Splits, result.Seed = "montecarlo", sampled.Splits, s.Seed
	return result, nil
}

func (s *solver) run(plan exact.Plan, table *matrix.Table, set *matrix.Set) (Result, error) {
	answer, err := plan.Run(s.ctx, s.Work)
	if err != nil {
		return Result{}, err
	}
	result := resultOf(table, set, answer, s.Ties)
	result.Method = plan.Method
	return result, nil
}

func resultOf(table *matrix.Table, set *matrix.Set, answer split.Answer, ties split.Ties) Result {
	result := Result{Answer: answer.PerColumn(set.Duplicates, ties)}
	for j := range result.Chosen {
		result.Candidates = append(result.Candidates, ShareOf(result.Answer, j, table.Name(j), set.Errors[set.Of[j]]))
	}
	return result
}

// ShareOf picks a candidate's part out of an answer.
func ShareOf(answer split.Answer, candidate int, name string, errors int) Share {
	share := Share{Name: name, Errors: errors, Chosen: answer.Chosen[candidate]}
	for _, parts := range answer.Contributions {
		share.Contributions = append(share.Contributions, parts[candidate])
	}
	return share
}

// standIn solves by a general method, where the formula failed for the reason.
func (s *solver) standIn(reason error) (Result, error) {
	table, err := s.layout.table(s.Items)
	if err != nil {
		remedy := "make it smaller, or use another tie rule"
		if s.Arithmetic == Fractions {
			remedy = "use --arithmetic auto"
		}
		return Result{}, fmt.Errorf("with %v ties %w, and %w: %s", s.Ties, reason, err, remedy)
	}
	result, err := s.general(table, s.Question)
	result.warn("general_method", "With %v ties %v, so the %s method ran on the family's table.", s.Ties, reason, result.Method)
	return result, err
}

// addUniform finds R by a general method, or else says why it is absent.
func (s *solver) addUniform(result *Result) error {
	var other Result
	table, err := s.layout.table(s.Items)
	if err == nil {
		question := s.Question
		question.Ties, question.Contributions = split.Optimistic, false // R is the same for every rule
		other, err = s.general(table, question)
	}
	if table == nil || errors.Is(err, exact.ErrOutOfReach) {
		result.warn("uniform_out_of_reach", "R is left out: no formula for this family is within reach, and %v.", err)
		return nil
	}
	result.R, result.Splits, result.Seed = other.R, other.Splits, other.Seed
	result.warn("general_method", "R has no closed form here, so the %s method found it from the family's table.", other.Method)
	return err
}

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, split.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}
