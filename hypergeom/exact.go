package hypergeom

import (
	"iter"
	"math/big"
)

// Binomial returns C(n, j), which is 0 unless 0 <= j <= n.
func Binomial(n, j int) *big.Int {
	if j < 0 || j > n {
		return new(big.Int)
	}
	j = min(j, n-j)
	if j < 32 {
		return new(big.Int).Binomial(int64(n), int64(j))
	}
	// By Legendre's formula, as a product of prime powers: no long division.
	var factors []uint64
	composite := make([]bool, n+1)
	word := uint64(1)
	for p := 2; p <= n; p++ {
		if composite[p] {
			continue
		}
		for multiple := p; multiple <= n-p; {
			multiple += p
			composite[multiple] = true
		}
		for a, b, c := n/p, j/p, (n-j)/p; a > 0; a, b, c = a/p, b/p, c/p {
			if a == b+c {
				continue
			}
			if word > 1<<63/uint64(p) {
				factors, word = append(factors, word), 1
			}
			word *= uint64(p)
		}
	}
	return product(append(factors, word))
}

func product(factors []uint64) *big.Int {
	if len(factors) == 1 {
		return new(big.Int).SetUint64(factors[0])
	}
	left := product(factors[:len(factors)/2])
	return left.Mul(left, product(factors[len(factors)/2:]))
}

// Counts yields, for each possible s in ascending order, the number of draws
// that catch exactly s marked items: C(m, s) C(n-m, j-s). The integer is reused
// between steps. An impossible law yields nothing.
func (d Dist) Counts() iter.Seq2[int, *big.Int] {
	return func(yield func(int, *big.Int) bool) {
		if !d.Possible() {
			return
		}
		low, high := d.Support()
		count := Binomial(d.Marked, low)
		count.Mul(count, Binomial(d.Items-d.Marked, d.Drawn-low))
		var factor big.Int
		for s := low; yield(s, count) && s < high; s++ {
			up, down := d.step(s)
			count.Mul(count, factor.SetInt64(up))
			count.Quo(count, factor.SetInt64(down))
		}
	}
}

// CountAtMost returns the number of draws that catch at most s marked items,
// which is 0 for an impossible law:
//
//	G(n, j, m, s) = sum over t <= s of C(m, t) C(n-m, j-t)
func (d Dist) CountAtMost(s int) *big.Int {
	sum := new(big.Int)
	low, high := d.Support()
	switch {
	case !d.Possible() || s < low:
		return sum
	case s-low > high-s:
		all := Binomial(d.Items, d.Drawn)
		return all.Sub(all, d.unmarked().CountAtMost(d.Drawn-s-1))
	}
	for t, count := range d.Counts() {
		sum.Add(sum, count)
		if t == s {
			break
		}
	}
	return sum
}

// ExactCDF returns P[S <= s] as a fraction. The law must be possible.
func (d Dist) ExactCDF(s int) *big.Rat {
	return new(big.Rat).SetFrac(d.CountAtMost(s), Binomial(d.Items, d.Drawn))
}
