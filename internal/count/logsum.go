package count

import (
	"math"
	"sort"
)

// negligible is the share of a sum below which the rest of a falling tail no
// longer reaches its last bits.
const negligible = 0x1p-58

// Never is the logarithm of zero.
var Never = math.Inf(-1)

// LogAdd returns log(exp(x) + exp(y)).
func LogAdd(x, y float64) float64 {
	x, y = max(x, y), min(x, y)
	if y == Never {
		return x
	}
	return x + math.Log1p(math.Exp(y-x))
}

// LogSumUnimodal returns the logarithm of the sum of exp(logTerm(i)) for i from
// first to last. The terms must rise and then fall, and only the last ones may
// be zero. It visits those near the peak alone, however small the peak is.
func LogSumUnimodal(first, last int, logTerm func(int) float64) float64 {
	if first > last {
		return Never
	}
	peak := first + sort.Search(last-first, func(i int) bool { return logTerm(first+i+1) <= logTerm(first+i) })
	top := logTerm(peak)
	if top == Never {
		return Never
	}
	sum := 1.0
	for _, step := range []int{-1, 1} {
		for i, term := peak+step, 1.0; i >= first && i <= last && term > negligible*sum; i += step {
			term = math.Exp(logTerm(i) - top)
			sum += term
		}
	}
	return top + math.Log(sum)
}

// Memo returns a function that calls f once for each argument.
func Memo[K comparable, V any](f func(K) V) func(K) V {
	known := map[K]V{}
	return func(key K) V {
		value, ok := known[key]
		if !ok {
			value = f(key)
			known[key] = value
		}
		return value
	}
}
