package paper

import (
	"fmt"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/overfit/overfit/bound"
	"github.com/overfit/overfit/family"
	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/chart"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/montecarlo"
	"github.com/overfit/overfit/split"
)

// usualItems is L in most experiments of both sources.
const usualItems = 200

// halves is the sources' usual question: l = k, eps = 0.05 and pessimistic ties.
func halves(items int) split.Question {
	return split.Question{Sizes: split.Sizes{Items: items, Train: items / 2}, Ties: split.Pessimistic, Eps: []split.Eps{split.NewEps(1, 20)}}
}

// hundredths returns the levels 0, 0.01, ..., 0.2.
func hundredths() (levels []split.Eps) {
	for n := range int64(21) {
		levels = append(levels, split.NewEps(n, 100))
	}
	return levels
}

func overEps(levels []split.Eps, values []split.Quantity) (c curve) {
	for i, eps := range levels {
		c.add(eps.Float(), values[i])
	}
	return c
}

func exactCount(n int) split.Quantity { return split.Exactly(big.NewRat(int64(n), 1)) }

// average estimates the mean of independent values.
func average(values []float64) split.Quantity {
	mean, spread := stat.MeanStdDev(values, nil)
	return split.Quantity{Kind: split.Estimate, Value: mean, Stderr: stat.StdErr(spread, float64(len(values)))}
}

// alone is the Q of one fixed classifier, which the effective coefficient divides by.
func alone(question split.Question, errors int) split.Quantity {
	law := hypergeom.Dist{Items: question.Items, Marked: errors, Drawn: question.Train}
	return split.Exactly(law.ExactCDF(question.Threshold(errors, question.Eps[0])))
}

// solve uses floating point, whose 12 digits are plenty for a figure.
func (r *run) solve(f family.Family, question split.Question) (family.Result, error) {
	return family.Solve(r.ctx, f, question, family.Options{Arithmetic: family.Floats, Work: r.Work})
}

func (r *run) sample(set *matrix.Set, question split.Question, splits int64) (montecarlo.Result, error) {
	return montecarlo.Run(r.ctx, set.Losses(), question, montecarlo.Settings{Splits: splits, Seed: r.rng.Uint64(), Work: r.Work})
}

func figure2(r *run) error {
	r.Figure.Columns = 3
	var atTwoPercent []float64
	var nearOne []int
	idle := true
	for _, items := range []int{200, 400, 1000} {
		noise, boundary, question := items/20, items/5, halves(items)
		var q, added, shares curve
		before := 0.0
		for layers := range boundary + 1 {
			question.Contributions = layers == boundary
			result, err := r.solve(family.Interval{Base: noise, Boundary: boundary, Layers: layers}, question)
			if err != nil {
				return err
			}
			step := result.Q[0].Value - before
			if step < 1e-12 { // rounding
				step = 0
			}
			idle = idle && (layers < 2 || step == 0 || added.last() == 0)
			q.add(float64(noise+layers), result.Q[0])
			added.add(float64(noise+layers), split.FromFloat(step))
			before = result.Q[0].Value
			for i := 0; question.Contributions && i < len(result.Layers); i++ {
				shares.add(float64(result.Layers[i].Errors), result.Layers[i].Contributions[0])
			}
		}
		r.panel(fmt.Sprintf("l = k = %d, %d noise and %d boundary items", items/2, noise, boundary), counting("errors of the top layer"), chart.Axis{Label: "probability at eps = 0.05", Span: []float64{0, 1}})
		r.draw("what the layer adds to Q", chart.Bars, 1, added)
		r.draw("Q of the layers up to here", chart.Line, 0, q)
		r.draw("its contribution to Q of the whole interval", chart.Line, 2, shares)
		atTwoPercent = append(atTwoPercent, q.at(float64(noise+items/50)))
		nearOne = append(nearOne, slices.IndexFunc(q.y, func(q split.Quantity) bool { return q.Value >= 0.99 }))
	}
	r.measured("For L = 200, 400 and 1,000, Q passes 0.99 at layers %s, and every second layer adds %s. At 2%% of the sample Q is already %s.",
		list("%d", nearOne), map[bool]string{true: "nothing", false: "something"}[idle], list("%.2f", atTwoPercent))
	return nil
}

// The monotonic chain of Figs. 3 and 4.
const chainErrors, chainLength = 20, 100

// tieRules are in the order of their Q, the highest first.
var tieRules = [...]split.Ties{split.Pessimistic, split.Random, split.Optimistic}

// drawTieRules takes the Q of each tie rule, and then R.
func (r *run) drawTieRules(curves [4]curve) {
	r.draw("R", chart.Line, 3, curves[3])
	for i, ties := range tieRules {
		r.draw(fmt.Sprintf("Q, %v", ties), chart.Line, i, curves[i])
	}
}

func figure3(r *run) error {
	chain, question := family.Chain{Base: chainErrors, Length: chainLength}, halves(usualItems)
	question.Eps, question.Uniform = hundredths(), true
	table, err := family.Table(chain, usualItems)
	if err != nil {
		return err
	}
	set, err := table.Set()
	if err != nil {
		return err
	}
	var exact, sampled [4]curve
	for i, ties := range tieRules {
		question.Ties = ties
		result, err := r.solve(chain, question)
		if err != nil {
			return err
		}
		estimate, err := r.sample(set, question, 1000)
		if err != nil {
			return err
		}
		exact[i], exact[3] = overEps(question.Eps, result.Q), overEps(question.Eps, result.R)
		sampled[i], sampled[3] = overEps(question.Eps, estimate.Q), overEps(question.Eps, estimate.R)
	}
	r.panel("Monotonic chain: l = k = 100, m = 20, D = 100", chart.Axis{Label: "eps"}, chart.Axis{Label: "probability", Span: []float64{0, 1}})
	r.drawTieRules(exact)
	r.draw("R, 1,000 splits", chart.Points, 3, sampled[3])
	for i, ties := range tieRules {
		r.draw(fmt.Sprintf("%v, 1,000 splits", ties), chart.Points, i, sampled[i])
	}
	var ratio curve
	for i, eps := range exact[0].x {
		ratio.add(eps, bound.Ratio(exact[3].y[i], exact[0].y[i]))
	}
	r.panel("How far the uniform bound is too high", chart.Axis{Label: "eps"}, chart.Axis{Label: "R / Q", Log: true, Span: []float64{1, 1000}})
	r.draw("R over the pessimistic Q", chart.Line, 0, ratio)
	hundred := slices.IndexFunc(ratio.y, func(q split.Quantity) bool { return q.Value >= 100 })
	r.measured("At eps = 0.05, Q is %.3f with pessimistic ties, %.3f with random and %.3f with optimistic, so random lies about midway. "+
		"R/Q is %.1f there, and passes 100 only at eps = %v, where Q is %.2g.",
		exact[0].at(0.05), exact[1].at(0.05), exact[2].at(0.05), ratio.at(0.05), ratio.x[hundred], exact[0].y[hundred].Value)
	return nil
}

func figure4(r *run) error {
	const shown = 20
	question := halves(usualItems)
	question.Uniform, question.Contributions = true, true
	var curves [4]curve
	var chosen, contributions curve
	for length := range chainLength + 1 {
		for i, ties := range tieRules {
			question.Ties = ties
			result, err := r.solve(family.Chain{Base: chainErrors, Length: length}, question)
			if err != nil {
				return err
			}
			if curves[i].add(float64(length), result.Q[0]); ties != split.Pessimistic {
				continue
			}
			curves[3].add(float64(length), result.R[0])
			for d := 0; length == chainLength && d <= shown; d++ {
				chosen.add(float64(d), result.Candidates[d].Chosen)
				contributions.add(float64(d), result.Candidates[d].Contributions[0])
			}
		}
	}
	r.panel("Monotonic chain: l = k = 100, m = 20, eps = 0.05", counting("length of the chain, D"), fromZero("probability"))
	var start [len(curves)]curve
	for i, c := range curves {
		start[i] = c.upTo(2 * shown)
	}
	r.drawTieRules(start)
	r.panel("Each classifier's part, with pessimistic ties", counting("place in the chain, d"), fromZero("probability"))
	r.draw("contribution to Q", chart.Bars, 1, contributions)
	r.draw("chance to be chosen", chart.Points, 2, chosen)
	r.draw("Q of the chain up to d", chart.Line, 0, curves[0].upTo(shown))
	q, uniform := curves[0], curves[3]
	r.measured("Q levels off at %.4f, and has %.2f%% of that at D = 5 and %.2f%% at D = 8. R is %.3f at D = 20 and %.3f at D = 100.",
		q.last(), 100*q.at(5)/q.last(), 100*q.at(8)/q.last(), uniform.at(20), uniform.last())
	return nil
}

// pairs draws Q and the effective coefficient of pairs with even error counts against
// the distance between their two classifiers. It returns the coefficients.
func (r *run) pairs(title, parameter string, values []int, pair func(value, apart int) family.Pair) ([]curve, error) {
	question := halves(usualItems)
	q, effective := make([]curve, len(values)), make([]curve, len(values))
	for i, value := range values {
		for apart := 0; ; apart++ {
			p := pair(value, apart)
			if p.Both < 0 || p.Both+p.First+p.Second > usualItems {
				break
			}
			if (p.Both+p.First)%2 == 1 {
				continue // Q is higher at odd error counts, and the sawtooth would hide the trend
			}
			result, err := r.solve(p, question)
			if err != nil {
				return nil, err
			}
			q[i].add(float64(p.First+p.Second), result.Q[0])
			effective[i].add(float64(p.First+p.Second), bound.Ratio(result.Q[0], alone(question, p.Both+p.First)))
		}
	}
	panel := func(title string, y chart.Axis, curves []curve) {
		r.panel(title, counting("items on which the two differ"), y)
		for i, value := range values {
			r.draw(fmt.Sprintf("%s = %d", parameter, value), chart.Line, i, curves[i])
		}
	}
	panel(title, fromZero("Q at eps = 0.05, l = k = 100"), q)
	panel("Effective shatter coefficient", chart.Axis{Label: "Q over that of the first alone", Span: []float64{1, 2}}, effective)
	return effective, nil
}

func pairEqual(r *run) error {
	effective, err := r.pairs("Two classifiers with m errors each", "m", []int{20, 40, 100}, func(errors, apart int) family.Pair {
		return family.Pair{Both: errors - apart, First: apart, Second: apart}
	})
	if err != nil {
		return err
	}
	var near, far []float64
	for _, c := range effective {
		near, far = append(near, c.at(2)), append(far, c.last())
	}
	r.measured("For m = 20, 40 and 100, a pair that differs on two items overfits %s times as often as one classifier, and a pair with no error in common %s times.",
		list("%.2f", near), list("%.2f", far))
	return nil
}

func pairUnequal(r *run) error {
	effective, err := r.pairs("20 common errors, and d more for the second", "d", []int{0, 10, 20, 30}, func(behind, apart int) family.Pair {
		return family.Pair{Both: 20, First: apart, Second: apart + behind}
	})
	if err != nil {
		return err
	}
	var middle, far []float64
	for _, c := range effective {
		middle, far = append(middle, c.y[5].Value), append(far, c.last())
	}
	r.measured("For d = 0, 10, 20 and 30, the pair overfits %s times as often as its better member when that has 30 errors, "+
		"and %s times when the two are as far apart as they can be.", list("%.2f", middle), list("%.2f", far))
	return nil
}
