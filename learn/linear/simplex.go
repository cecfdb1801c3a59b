package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/overfit/overfit/matrix"
)

// thinnest is the least margin that counts as separation, for vectors whose
// absolute values add up to 1 and weights within [-1, 1].
const thinnest = 1e-10

// A separator decides whether signed vectors lie strictly on one side of a
// hyperplane through the origin. It solves
//
//	maximise t, where sign_i vector_i · w >= t and -1 <= w_k <= 1
//
// by the dual simplex method, which starts from one vector, adds those that are
// violated, and can stop as soon as t reaches 0. The walk asks for many problems
// that differ in one sign, so the vectors that mattered before are tried first.
type separator struct {
	vectors [][]float64
	signs   []float64 // 1, -1, or 0 to leave a vector out
	likely  []int
	steps   int64 // multiplications so far

	// The vertex (w, t) is where the constraints of the basis hold with equality.
	// Along edges[i] the slack of basis[i] grows at rate 1, and the others stay 0.
	vertex []float64
	basis  []int // a vector, or -1 for a side of the box
	edges  [][]float64
	rates  []float64
}

func newSeparator(vectors [][]float64) *separator {
	n := len(vectors[0]) + 1
	s := &separator{vectors: vectors, signs: make([]float64, len(vectors)), vertex: make([]float64, n), basis: make([]int, n), rates: make([]float64, n)}
	for range n {
		s.edges = append(s.edges, make([]float64, n))
	}
	return s
}

// reset gives the constraints in a set the sign, and all others 1.
func (s *separator) reset(set matrix.Bits, sign float64) {
	for i := range s.signs {
		if s.signs[i] = 1; set.Has(i) {
			s.signs[i] = sign
		}
	}
	s.likely = s.likely[:0]
}

// separate reports whether there are such weights, beginning with a vector whose
// sign is not 0. If so they are in vertex, and if not conflict proves it.
func (s *separator) separate(first int) bool {
	n := len(s.vertex) - 1
	s.vertex[n] = 0
	for k, x := range s.vectors[first] {
		side := math.Copysign(1, s.signs[first]*x)
		s.vertex[k], s.basis[k] = side, -1
		s.vertex[n] += math.Abs(x)
		clear(s.edges[k])
		s.edges[k][k], s.edges[k][n] = -side, -math.Abs(x)
	}
	clear(s.edges[n])
	s.basis[n], s.edges[n][n] = first, -1

	// Degenerate steps could cycle. No problem that ends needs nearly so many.
	for range 200 * n {
		if s.vertex[n] < thinnest {
			return false
		}
		entering, slack := s.violated()
		if slack == 0 {
			return true
		}
		s.pivot(entering, slack)
	}
	return false
}

// conflict returns a few vectors that cannot be separated: those of the basis
// that hold t down.
func (s *separator) conflict() []int {
	var vectors []int
	for i, edge := range s.edges {
		if s.basis[i] >= 0 && edge[len(edge)-1] < -1e-14 {
			vectors = append(vectors, s.basis[i])
		}
	}
	return vectors
}

// violated returns a constraint that the vertex breaks, sets rates to how fast
// each edge mends it, and gives its negative slack. The slack is 0 if there is none.
func (s *separator) violated() (constraint int, slack float64) {
	const tolerance = thinnest / 10
	n := len(s.vertex) - 1
	w, t := s.vertex[:n], s.vertex[n]
	for k, x := range w {
		if math.Abs(x) > 1+tolerance {
			for i, edge := range s.edges {
				s.rates[i] = -math.Copysign(1, x) * edge[k]
			}
			return -1, 1 - math.Abs(x)
		}
	}
	constraint, slack = -1, -tolerance
	try := func(i int) {
		if gap := s.signs[i]*dot(s.vectors[i], w) - t; gap < slack && s.signs[i] != 0 {
			constraint, slack = i, gap
		}
	}
	for _, i := range s.likely {
		try(i)
	}
	s.steps += int64(n * (len(s.likely) + 2*n))
	if constraint < 0 {
		for i := range s.vectors {
			try(i)
		}
		if s.steps += int64(n * len(s.vectors)); constraint < 0 {
			return -1, 0
		}
		s.likely = append(s.likely, constraint)
	}
	for i, edge := range s.edges {
		s.rates[i] = s.signs[constraint]*dot(s.vectors[constraint], edge) - edge[n]
	}
	return constraint, slack
}

// pivot mends a constraint along the edge that loses the least t. Of nearly equal
// edges it takes the steepest, which keeps the arithmetic stable.
func (s *separator) pivot(entering int, slack float64) {
	n := len(s.vertex) - 1
	leaving, least, floor := -1, math.Inf(1), 1e-9*slices.Max(s.rates)
	for i, rate := range s.rates {
		if rate <= floor || rate <= 0 {
			continue
		}
		if loss := -s.edges[i][n] / rate; loss < least-1e-13 || loss < least+1e-13 && rate > s.rates[leaving] {
			leaving, least = i, loss
		}
	}
	if leaving < 0 { // rounding alone can cause it, since w = 0 and t = 0 break nothing
		s.vertex[n] = 0
		return
	}
	along := s.edges[leaving]
	floats.Scale(1/s.rates[leaving], along)
	floats.AddScaled(s.vertex, -slack, along)
	for i, edge := range s.edges {
		if i != leaving {
			floats.AddScaled(edge, -s.rates[i], along)
		}
	}
	s.basis[leaving] = entering
}

// dot is inlined, which beats a call on vectors this short.
func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for k := range x {
		sum += x[k] * y[k]
	}
	return sum
}
