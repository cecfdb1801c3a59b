package split

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"strings"
)

// Eps is a level of overfitting, held as an exact fraction: in floating point
// the comparison delta >= eps loses the splits on which the two are equal.
// The zero value is 0.
type Eps struct {
	rat  *big.Rat
	text string
}

// NewEps returns the level p/q, which lies in [-1, 1].
func NewEps(p, q int64) Eps {
	rat := big.NewRat(p, q)
	if digits, exact := rat.FloatPrec(); exact {
		return Eps{rat, rat.FloatString(digits)}
	}
	return Eps{rat, rat.RatString()}
}

// ParseEps reads a decimal, a fraction or a percentage in [0, 1] exactly.
func ParseEps(text string) (Eps, error) {
	rat, ok := parseShare(text)
	if !ok {
		return Eps{}, fmt.Errorf("%q is no eps: give a decimal or a fraction from 0 to 1, such as 0.05 or 1/20", text)
	}
	text = strings.TrimSpace(text)
	if strings.HasSuffix(text, "%") {
		digits, _ := rat.FloatPrec()
		text = rat.FloatString(digits)
	}
	return Eps{rat, text}, nil
}

// ParseEpsList reads levels separated by commas.
func ParseEpsList(text string) ([]Eps, error) {
	var list []Eps
	for field := range strings.SplitSeq(text, ",") {
		eps, err := ParseEps(field)
		if err != nil {
			return nil, err
		}
		list = append(list, eps)
	}
	return list, nil
}

// The pattern keeps out what big.Rat would also take: other bases, and
// exponents that fill the memory.
var sharePattern = regexp.MustCompile(`^(?:((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?) ?(%?)|(\d+)/(\d+))$`)

// parseShare reads a number in [0, 1].
func parseShare(text string) (*big.Rat, bool) {
	parts := sharePattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return nil, false
	}
	top, bottom := parts[1]+parts[3], parts[4]
	if parts[2] == "%" {
		bottom = "100"
	} else if bottom == "" {
		bottom = "1"
	}
	share, topOK := new(big.Rat).SetString(top)
	divisor, bottomOK := new(big.Rat).SetString(bottom)
	if !topOK || !bottomOK || divisor.Sign() == 0 || share.Cmp(divisor) > 0 {
		return nil, false
	}
	return share.Quo(share, divisor), true
}

// String returns the level as it was written.
func (e Eps) String() string {
	if e.rat == nil {
		return "0"
	}
	return e.text
}

// Rat returns a copy of the fraction.
func (e Eps) Rat() *big.Rat {
	if e.rat == nil {
		return new(big.Rat)
	}
	return new(big.Rat).Set(e.rat)
}

// Float returns the nearest float64, for display and for smooth bounds.
func (e Eps) Float() float64 {
	f, _ := e.Rat().Float64()
	return f
}

// CeilTimes returns the least integer that is at least eps * n, for n >= 0.
func (e Eps) CeilTimes(n int64) int64 {
	if e.rat == nil {
		return 0
	}
	p, q := e.rat.Num(), e.rat.Denom()
	if p.IsUint64() && q.IsUint64() {
		hi, lo := bits.Mul64(p.Uint64(), uint64(n))
		quotient, remainder := bits.Div64(hi, lo, q.Uint64())
		return int64(quotient + min(remainder, 1))
	}
	product := new(big.Int).Mul(p, big.NewInt(-n))
	return -product.Div(product, q).Int64() // Div rounds down
}

// DefaultEps returns five round levels that span the likely deviations of the
// best candidate, given its error rate on all items.
func DefaultEps(sizes Sizes, errorRate float64) []Eps {
	items := float64(sizes.Items)
	p := (errorRate*items + 2) / (items + 4)
	spread := math.Sqrt(p * (1 - p) * (1/float64(sizes.Train) + 1/float64(sizes.Test())))
	return EpsLadder(0.6*spread, 5)
}

// EpsLadder returns the first n multiples of the round number (1, 2 or 5 times
// a power of ten) that is nearest to step, keeping them within 1.
func EpsLadder(step float64, n int) []Eps {
	const unit = 1e9
	best := int64(1)
	misfit := func(size int64) float64 { return math.Abs(math.Log(float64(size) / unit / step)) }
	for power := int64(1); power < unit; power *= 10 {
		for _, size := range []int64{power, 2 * power, 5 * power} {
			if size*int64(n) <= unit && misfit(size) < misfit(best) {
				best = size
			}
		}
	}
	ladder := make([]Eps, n)
	for i := range ladder {
		ladder[i] = NewEps(best*int64(i+1), unit)
	}
	return ladder
}
