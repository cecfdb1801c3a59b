package count

import (
	"math"
	"testing"

	"github.com/overfit/overfit/hypergeom"
)

// Whole bells are summed with a stride, and cut ones term by term.
func TestLogSumsOfAHypergeometricLaw(t *testing.T) {
	for _, law := range []hypergeom.Dist{{Items: 30, Marked: 9, Drawn: 12}, {Items: 2000, Marked: 700, Drawn: 900}, {Items: 1e6, Marked: 2e5, Drawn: 5e5}} {
		low, high := law.Support()
		for _, last := range []int{low - 1, low, law.Mode() / 2, law.Mode(), law.Mode() + 40, high} {
			last = min(last, high)
			calls := 0
			smooth := LogSumSmooth(low, last, func(s int) float64 { calls++; return law.LogProb(s) })
			for _, got := range []float64{smooth, logSumUnimodal(low, last, law.LogProb)} {
				if want := law.LogCDF(last); got != want && !(math.Abs(got-want) < 1e-12*max(1, -want)) {
					t.Errorf("%v up to %d: got %v, want %v", law, last, got, want)
				}
			}
			if last == high && calls > 100 {
				t.Errorf("%v: the whole bell took %d terms", law, calls)
			}
		}
	}
}
