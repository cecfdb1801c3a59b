package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/overfit/overfit/learn/internal/cut"
	"github.com/overfit/overfit/matrix"
)

// A Hyperplane calls a point positive where Weights · x > Threshold.
type Hyperplane struct {
	Weights   []float64
	Threshold float64
}

// Describe writes the inequality in the names of a sample's coordinates, as its
// terms and then the comparison: "age", "- 0.3 dose", "> 20".
func (h *Hyperplane) Describe(sample Sample) (words []string) {
	for k, weight := range h.Weights {
		term := sample.name(k)
		if math.Abs(weight) != 1 {
			term = cut.Format(math.Abs(weight)) + " " + term
		}
		switch {
		case weight > 0 && words == nil:
			words = []string{term}
		case weight < 0 && words == nil:
			words = []string{"-" + term}
		case weight > 0:
			words = append(words, "+ "+term)
		case weight < 0:
			words = append(words, "- "+term)
		}
	}
	if words == nil {
		words = []string{"0"}
	}
	return append(words, "> "+cut.Format(h.Threshold))
}

// standardize returns each site as a vector for a [separator], with a last
// coordinate for the bias, and the spread that each axis was divided by. Moving and
// scaling an axis changes no classifier, and evens out the margins.
func standardize(sites []site) (vectors [][]float64, spreads []float64) {
	dimension := len(sites[0].point)
	for range sites {
		vectors = append(vectors, slices.Repeat([]float64{1}, dimension+1))
	}
	values := make([]float64, len(sites))
	for k := range dimension {
		for i := range sites {
			values[i] = sites[i].point[k]
		}
		exponent := max(-1000, math.Ilogb(floats.Norm(values, math.Inf(1))))
		floats.Scale(math.Ldexp(1, -exponent), values) // so that squares stay finite
		mean, spread := stat.PopMeanStdDev(values, nil)
		for i, value := range values {
			if vectors[i][k] = 0; spread > 0 {
				vectors[i][k] = (value - mean) / spread
			}
		}
		spreads = append(spreads, math.Ldexp(spread, exponent))
	}
	for _, vector := range vectors {
		floats.Scale(1/floats.Norm(vector, 1), vector)
	}
	return vectors, spreads
}

// hyperplaneOf finds the classifier of widest margin with the given errors, and
// rounds it to the fewest digits that keep them. It returns nil if none do.
func hyperplaneOf(sample Sample, sites []site, wrong matrix.Bits) *Hyperplane {
	negative := matrix.NewBits(len(sites)) // the sites that it calls so
	for i, s := range sites {
		if item := slices.Concat(s.positive, s.negative)[0]; wrong.Has(item) == sample.Positive[item] {
			negative.Add(i)
		}
	}
	weights := make([]float64, len(sample.Points[0]))
	switch negative.Count() {
	case 0:
		return &Hyperplane{weights, -1}
	case len(sites):
		return &Hyperplane{weights, 1}
	}
	vectors, spreads := standardize(sites)
	s := newSeparator(vectors)
	if s.reset(negative, -1); !s.separate(0) {
		return nil
	}
	// The coordinate that counts most gets the weight 1 or -1.
	standard, unit, most := s.vertex[:len(weights)], 0.0, 0.0
	for k, weight := range standard {
		if spreads[k] > 0 && math.Abs(weight) > most {
			unit, most = spreads[k], math.Abs(weight)
		}
	}
	for digits := range 15 {
		for k, weight := range standard {
			if weights[k] = 0; spreads[k] > 0 && math.Abs(weight) > most*math.Pow10(-digits-1) {
				weights[k] = cut.Round(weight/most*(unit/spreads[k]), digits+1)
			}
		}
		if threshold, ok := thresholdFor(weights, sites, negative); ok {
			return &Hyperplane{weights, threshold}
		}
	}
	return nil
}

// thresholdFor reports whether the negative sites score less than all others, by
// far more than the rounding of the sums.
func thresholdFor(weights []float64, sites []site, negative matrix.Bits) (threshold float64, ok bool) {
	low, high, size := math.Inf(-1), math.Inf(1), 0.0
	for i, s := range sites {
		for k, x := range s.point {
			size = max(size, math.Abs(weights[k]*x))
		}
		if score := dot(weights, s.point); negative.Has(i) {
			low = max(low, score)
		} else {
			high = min(high, score)
		}
	}
	return cut.Between(low, high), high-low > 0x1p-48*size*float64(len(weights)*len(weights))
}
