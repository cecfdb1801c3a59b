// Package cut places and prints the thresholds between a feature's values.
package cut

import (
	"math"
	"strconv"
)

// Between returns a number of few digits near the middle of [low, high).
func Between(low, high float64) float64 {
	middle := low/2 + high/2
	for digits := range 15 {
		short := Round(middle, digits+1)
		if math.Abs(short-middle) <= (high/2-low/2)/2 && low <= short && short < high {
			return short
		}
	}
	return low
}

// Round keeps so many significant decimal digits.
func Round(x float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return short
}

// Format writes a threshold exactly, and without an exponent where that is short.
func Format(x float64) string {
	if size := math.Abs(x); size >= 1e-4 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
