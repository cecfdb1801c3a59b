package family

import (
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/count"
	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/split"
)

const (
	// logNegligible is the share of a sum, as a logarithm, below which a range
	// of layers is left out.
	logNegligible = -42
	// fewLayers is the depth up to which none is.
	fewLayers = 128
	// mostLayers is the most that a result lists.
	mostLayers = 20_000
)

// A floatRun evaluates a nested family in logarithms. A family may have half a
// million layers, of which a few carry each sum, so it searches for those.
type floatRun struct {
	*solver
	nested
	layers map[int]floatLayer
	sums   []float64 // Q at each eps, and last the total probability
	// The logarithms of a term's probability, and of its chance to overfit.
	logChance func(event) float64
	logTail   func(tail) float64
}

type event struct {
	train, test int
	anyOrder    bool
}

type tail struct {
	law  hypergeom.Dist
	most int
}

type floatLayer struct {
	outline
	values [][]float64 // by class, in the order of sums
}

func (s *solver) inFloats(n nested) (Result, error) {
	r := &floatRun{solver: s, nested: n, layers: map[int]floatLayer{}, sums: slices.Repeat([]float64{count.Never}, len(s.Eps)+1)}
	r.logChance = count.Memo(func(e event) float64 {
		s.spend(4e-7)
		log := hypergeom.Dist{Items: s.Items, Marked: e.train + e.test, Drawn: s.Train}.LogProb(e.train)
		if !e.anyOrder {
			log -= hypergeom.LogBinomial(e.train+e.test, e.train)
		}
		return log
	})
	r.logTail = count.Memo(func(t tail) float64 {
		low, high := t.law.Support()
		spread := float64(high-low) / 4 // about the variance
		s.spend(5e-7 + 3e-9*min(9*math.Sqrt(spread), 45*spread/float64(1+max(t.most-t.law.Mode(), t.law.Mode()-t.most))))
		return t.law.LogCDF(t.most)
	})
	for extra := 0; extra == 0 || extra <= n.top && n.top <= fewLayers; extra++ {
		if err := r.visit(extra); err != nil {
			return Result{}, err
		}
	}
	if err := r.search(len(s.Eps)); err != nil {
		return Result{}, err
	}
	var result Result
	unreached := make([]bool, len(s.Eps))
	for e, eps := range s.Eps {
		if err := r.search(e); errors.Is(err, exact.ErrOutOfReach) {
			unreached[e] = true
			result.warn("out_of_reach", "Q at eps %v is left out: it lies in layers so deep that %v.", eps, err)
			s.spent = min(s.spent, s.limit*0.9)
		} else if err != nil {
			return Result{}, err
		}
	}
	result.Q = make([]split.Quantity, len(s.Eps))
	for e := range s.Eps {
		if !unreached[e] {
			result.Q[e] = count.Chance(r.sums[e])
		}
	}
	r.describe(&result)
	return result, nil
}

// describe adds the shares and the means. Those of the best candidate are both
// m/L, and the winner's extra errors add to the second.
func (r *floatRun) describe(result *Result) {
	meanExtra := 0.0
	for _, extra := range slices.Sorted(maps.Keys(r.layers)) {
		layer := r.layers[extra]
		shares := make([]Share, len(layer.values))
		for i, values := range layer.values {
			shares[i] = Share{Errors: r.base + extra, Chosen: count.Chance(values[len(r.Eps)])}
			for e := 0; r.Contributions && e < len(r.Eps); e++ {
				shares[i].Contributions = append(shares[i].Contributions, count.Chance(values[e]))
			}
			meanExtra += float64(extra) * shares[i].Chosen.Value
		}
		if len(result.Layers) < mostLayers {
			result.add(layer.outline, shares)
		}
	}
	rate := float64(r.base) / float64(r.Items)
	result.MeanTrainError = split.FromFloat(rate)
	result.MeanTestError = split.FromFloat(min(1, rate+meanExtra/float64(r.Test())))
	if len(r.layers) > mostLayers {
		result.warn("layers_omitted", "Only the first %s of the layers that matter are listed. The sums include them all.", text.Number(mostLayers))
	} else if missing := r.top + 1 - len(r.layers); missing > 0 {
		result.warn("layers_omitted", "The list leaves out %s, too rare to change any digit.", text.Count(missing, "layer"))
	}
}

// threshold returns the most train errors that count towards a sum.
func (r *floatRun) threshold(sum, extra int) int {
	if sum == len(r.Eps) {
		return r.base
	}
	return r.Threshold(r.base+extra, r.Eps[sum])
}

// search visits the layers that matter to a sum. It halves the range of layers
// with the highest bound, until all that are left are negligible together.
func (r *floatRun) search(sum int) error {
	type span struct {
		least, most int
		bound       float64
	}
	var open []span // by ascending bound
	push := func(least, most int) {
		if least > min(most, r.Test()) {
			return
		}
		c, threshold := r.cover(least, most), r.threshold(sum, most)
		s := span{least, most, count.Never}
		if logTerm := r.logTerms(c, threshold); c.size > 0 {
			s.bound = logTerm(count.Peak(0, c.size-1, logTerm)) + math.Log(float64(c.size))
		}
		i, _ := slices.BinarySearchFunc(open, s.bound, func(other span, bound float64) int {
			if other.bound <= bound {
				return -1
			}
			return 1
		})
		open = slices.Insert(open, i, s)
	}
	push(1, r.top)
	for len(open) > 0 {
		s := open[len(open)-1]
		if s.bound+math.Log(float64(len(open))) <= r.sums[sum]+logNegligible {
			break
		}
		if open = open[:len(open)-1]; s.least < s.most {
			push((s.least+s.most)/2+1, s.most)
			push(s.least, (s.least+s.most)/2)
		} else if err := r.visit(s.least); err != nil {
			return err
		}
	}
	return nil
}

// visit evaluates a layer, once, for every sum.
func (r *floatRun) visit(extra int) error {
	if _, done := r.layers[extra]; done {
		return nil
	}
	names, classes := r.layer(extra)
	layer := floatLayer{outline: outline{names: names}}
	for _, c := range classes {
		values := make([]float64, len(r.sums))
		for sum := 0; sum < len(values) && r.spend(1e-6); sum++ {
			values[sum] = r.logSum(c, r.threshold(sum, extra))
		}
		layer.members, layer.values = append(layer.members, c.members), append(layer.values, values)
	}
	if err := r.stopped(); err != nil {
		return err
	}
	r.layers[extra] = layer
	for _, values := range layer.values {
		for sum, value := range values {
			r.sums[sum] = count.LogAdd(r.sums[sum], value)
		}
	}
	return nil
}

// logTerms returns the logarithm of the size of each term, on the splits where
// the winner has at most the given train errors.
func (r *floatRun) logTerms(c class, threshold int) func(int) float64 {
	return func(i int) float64 { return r.logTerm(c.term(i), threshold) }
}

func (r *floatRun) logTerm(t term, threshold int) float64 {
	law := r.free(r.base, t)
	if r.spend(1.5e-7); !law.Possible() || threshold < 0 {
		return count.Never
	}
	log := t.logWeight + r.logChance(event{t.train, t.test, t.anyOrder})
	if threshold < r.base {
		log += r.logTail(tail{law, threshold})
	}
	return log
}

func (r *floatRun) logSum(c class, threshold int) float64 {
	if c.smooth {
		return count.LogSumSmooth(0, c.size-1, r.logTerms(c, threshold))
	}
	top, sum := count.Never, 0.0
	for i := 0; i < c.size && r.spent <= r.limit; i++ {
		t := c.term(i)
		log := r.logTerm(t, threshold)
		if log == count.Never {
			continue
		}
		if log > top {
			top, sum = log, sum*math.Exp(top-log)
		}
		if t.ways != nil && t.ways.Sign() < 0 {
			sum -= math.Exp(log - top)
		} else {
			sum += math.Exp(log - top)
		}
	}
	if sum < 1e-11 { // the terms that alternate are those of an impossible event
		return count.Never
	}
	return top + math.Log(sum)
}

// logOf returns the logarithm of the size of an integer.
func logOf(n *big.Int) float64 {
	shift := max(0, n.BitLen()-63)
	head, _ := new(big.Int).Rsh(n, uint(shift)).Float64()
	return math.Log(math.Abs(head)) + float64(shift)*math.Ln2
}
