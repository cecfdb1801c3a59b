package matrix

import "math/bits"

// Digits holds a whole number for each unit: one set per binary digit, the
// lowest first.
type Digits []Bits

// At returns a unit's number.
func (d Digits) At(unit int) int {
	n := 0
	for digit, set := range d {
		n |= int(set[unit>>6]>>(unit&63)&1) << digit
	}
	return n
}

// Dot returns the sum over the units of the product of the two numbers.
func (d Digits) Dot(other Digits) int64 {
	var sum int64
	for i, left := range d {
		for j, right := range other {
			both := 0
			for w, word := range left {
				both += bits.OnesCount64(word & right[w])
			}
			sum += int64(both) << (i + j)
		}
	}
	return sum
}

// NewDigits stores numbers below 2^count.
func NewDigits(values []int, count int) Digits {
	words := (len(values) + 63) / 64
	flat := make(Bits, count*words)
	for unit, value := range values {
		for rest := uint(value); rest != 0; rest &= rest - 1 {
			flat[bits.TrailingZeros(rest)*words+unit>>6] |= 1 << (unit & 63)
		}
	}
	d := make(Digits, count)
	for digit := range d {
		d[digit] = flat[digit*words : (digit+1)*words]
	}
	return d
}
