package bound

import (
	"math"
	"math/big"

	"github.com/overfit/overfit/internal/count"
	"github.com/overfit/overfit/split"
)

// A number is at least 0. It is always known by its logarithm, which cannot
// underflow, and by its fraction while all that went into it was exact. So each
// formula is written once for both kinds of arithmetic.
type number struct {
	log   float64
	exact *big.Rat // nil once rounded; never changed
}

var zero = number{math.Inf(-1), new(big.Rat)}

func rounded(log float64) number { return number{log: log} }

func fraction(top, bottom int64) number {
	return number{math.Log(float64(top) / float64(bottom)), big.NewRat(top, bottom)}
}

func whole(n int) number { return fraction(int64(n), 1) }

func numberOf(q split.Quantity) number { return number{q.Log(), q.Exact} }

func (x number) isZero() bool { return math.IsInf(x.log, -1) }

func (x number) plus(y number) number {
	switch {
	case x.isZero():
		return y
	case y.isZero():
		return x
	}
	sum := rounded(count.LogAdd(x.log, y.log))
	if x.exact != nil && y.exact != nil {
		sum.exact = new(big.Rat).Add(x.exact, y.exact)
	}
	return sum
}

func (x number) times(y number) number {
	if x.isZero() || y.isZero() {
		return zero
	}
	product := rounded(x.log + y.log)
	if x.exact != nil && y.exact != nil {
		product.exact = new(big.Rat).Mul(x.exact, y.exact)
	}
	return product
}

// timesCount spares the fraction of the count where x has none.
func (x number) timesCount(n int) number {
	if x.exact == nil && n > 0 {
		return rounded(x.log + math.Log(float64(n)))
	}
	return x.times(whole(n))
}

// over needs a divisor above 0.
func (x number) over(y number) number {
	inverse := rounded(-y.log)
	if y.exact != nil {
		inverse.exact = new(big.Rat).Inv(y.exact)
	}
	return x.times(inverse)
}

// power needs x above 0.
func (x number) power(n int) number {
	result := rounded(float64(n) * x.log)
	if x.exact != nil {
		raise := func(base *big.Int) *big.Int { return new(big.Int).Exp(base, big.NewInt(int64(n)), nil) }
		result.exact = new(big.Rat).SetFrac(raise(x.exact.Num()), raise(x.exact.Denom()))
	}
	return result
}

func (x number) less(y number) bool {
	if x.exact != nil && y.exact != nil {
		return x.exact.Cmp(y.exact) < 0
	}
	return x.log < y.log
}

func (x number) quantity() split.Quantity {
	if x.exact != nil {
		return split.Exactly(x.exact)
	}
	return split.FromLog(x.log)
}

// tolerance exceeds the rounding error of a number's logarithm.
func (x number) tolerance() float64 { return 4e-12 * max(1, math.Abs(x.log)) }

// roundedUp returns a quantity that rounding has not taken below x, so that a
// bound which is attained still holds.
func (x number) roundedUp() split.Quantity {
	if x.exact == nil {
		x.log += x.tolerance()
	}
	return x.quantity()
}

// Ratio returns x/y. It is absent unless y is known to be above 0, and so is an
// x that is estimated: an event that sampling never saw gives no ratio.
//
// Where both are estimates their errors are taken as independent, which
// overstates the error of R/Q from one sample.
func Ratio(x, y split.Quantity) split.Quantity {
	if x.Kind == split.Absent || !positive(y) || uncertain(x) && !positive(x) {
		return split.Quantity{}
	}
	ratio := numberOf(x).over(numberOf(y)).quantity()
	if !positive(ratio) || !uncertain(x) && !uncertain(y) {
		return ratio
	}
	top, bottom := relative(x), relative(y)
	scaled := func(factor float64) float64 { return min(math.Exp(ratio.Log()+math.Log(factor)), math.MaxFloat64) }
	ratio.Kind = split.Bracket
	if x.Kind == split.Estimate || y.Kind == split.Estimate {
		ratio.Kind, ratio.Stderr = split.Estimate, scaled(math.Hypot(top.Stderr, bottom.Stderr))
	}
	ratio.Low, ratio.High = scaled(top.Low/bottom.High), scaled(top.High/bottom.Low)
	return ratio
}

// relative returns the error and the interval of a positive quantity as multiples of its value.
func relative(q split.Quantity) split.Quantity {
	if !uncertain(q) {
		return split.Quantity{Low: 1, High: 1}
	}
	return split.Quantity{Stderr: q.Stderr / q.Value, Low: q.Low / q.Value, High: q.High / q.Value}
}

func uncertain(q split.Quantity) bool { return q.Kind == split.Estimate || q.Kind == split.Bracket }

func positive(q split.Quantity) bool {
	switch q.Kind {
	case split.Bracket:
		return q.Low > 0 && q.Value > 0
	case split.Estimate:
		return q.Value > 0
	}
	return q.Value > 0 || q.Log10 != 0
}
