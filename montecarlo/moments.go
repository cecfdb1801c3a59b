package montecarlo

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/overfit/overfit/split"
)

// moments adds up the deviations of a rate from a centre, and their squares, in
// fixed point, so that their order does not matter.
type moments struct {
	centre, scale float64 // the rate is centre + scale times the mean deviation
	first, second wideSum
}

const fixedPoint = 1 << 62

func (m *moments) add(deviation float64, splits int64) {
	m.first.add(int64(deviation*fixedPoint), splits)
	m.second.add(int64(deviation*deviation*fixedPoint), splits)
}

func (m *moments) merge(other *moments) {
	m.first.merge(other.first)
	m.second.merge(other.second)
}

// mean gives a rate that never varied the error of one that moved once by a
// step, so that no estimate claims to be certain.
func (m *moments) mean(splits int64, step float64) split.Quantity {
	n := float64(splits)
	shift := m.first.float() / fixedPoint / n
	variance := 0.25 // the most that a rate can have, for want of a second split
	if splits > 1 {
		variance = max(step*step/n, m.second.float()/fixedPoint/n-float64(shift*shift)) * n / (n - 1)
	}
	value := m.centre + float64(m.scale*shift)
	if value < 1e-15 { // what rounding leaves of a rate that was always 0
		value = 0
	}
	return split.Mean(min(1, value), m.scale*math.Sqrt(variance/n))
}

// A wideSum is a signed integer of 128 bits.
type wideSum struct {
	high int64
	low  uint64
}

func (s *wideSum) add(term, times int64) {
	high, low := bits.Mul64(uint64(term), uint64(times))
	s.merge(wideSum{int64(high) - times&(term>>63), low})
}

func (s *wideSum) merge(other wideSum) {
	low, carry := bits.Add64(s.low, other.low, 0)
	s.high, s.low = s.high+other.high+int64(carry), low
}

func (s wideSum) float() float64 {
	sum := big.NewInt(s.high)
	value, _ := sum.Add(sum.Lsh(sum, 64), new(big.Int).SetUint64(s.low)).Float64()
	return value
}
