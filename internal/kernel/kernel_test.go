package kernel

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func eachKernel(t *testing.T, test func(*testing.T, *Kernel, *rand.Rand)) {
	for _, k := range Available() {
		t.Run(k.Name, func(t *testing.T) { test(t, k, rand.New(rand.NewPCG(1, 2))) })
	}
}

func randomPlanes(rng *rand.Rand, n int) []Plane {
	planes := make([]Plane, n)
	for i := range planes {
		planes[i] = Plane{rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64()}
	}
	return planes
}

// valuesOf reads a counter bit by bit.
func valuesOf(counter []Plane) (values [Lanes]int) {
	for digit := range counter {
		for lane := range counter[digit].All() {
			values[lane] += 1 << digit
		}
	}
	return values
}

// guarded returns a random counter, and fails the test if its neighbours change.
func guarded(t *testing.T, rng *rand.Rand, width int) []Plane {
	planes := randomPlanes(rng, width+2)
	before, after := planes[0], planes[width+1]
	t.Cleanup(func() {
		if planes[0] != before || planes[width+1] != after {
			t.Errorf("a write strayed from a counter of %d digits", width)
		}
	})
	return planes[1 : width+1]
}

func TestAdd(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		tile := randomPlanes(rng, MaxTile)
		for n := range 300 {
			counter := guarded(t, rng, max(1, bits.Len(uint(n))+rng.IntN(2)*rng.IntN(9)))
			want := valuesOf(counter)
			offsets := make([]Offset, n)
			for i := range offsets {
				plane := rng.IntN(len(tile))
				offsets[i] = OffsetOf(plane)
				for lane := range tile[plane].All() {
					want[lane] = (want[lane] + 1) % (1 << len(counter))
				}
			}
			if k.Add(counter, &tile[0], offsets); valuesOf(counter) != want {
				t.Fatalf("wrong sum of %d planes in %d digits", n, len(counter))
			}
		}
	})
}

func TestSubtractCompareAndRead(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for width := 1; width <= 30; width++ {
			x, y, least := guarded(t, rng, width), guarded(t, rng, width), guarded(t, rng, width)
			xs, ys, leasts := valuesOf(x), valuesOf(y), valuesOf(least)
			k.Invert(x, &AllLanes)
			k.Sum(x, &y[0], width, 1<<64-1)
			var outcome Comparison
			k.Lower(least, &y[0], &outcome)
			var differences, lowered Counts
			k.Read(&differences, x)
			k.Read(&lowered, least)
			for i := range Lanes {
				lane := uint8(i)
				if differences.At(lane) != (ys[i]-xs[i])&(1<<width-1) || lowered.At(lane) != min(ys[i], leasts[i]) ||
					outcome.Less.Has(lane) != (ys[i] < leasts[i]) || outcome.Differs.Has(lane) != (ys[i] != leasts[i]) {
					t.Fatalf("lane %d of %d digits is wrong", lane, width)
				}
			}
		}
	})
}

func draw(source *Source, planes []Plane, density Density, train int, block uint64) {
	var sizes [Lanes]int32
	for lane := range sizes {
		sizes[lane] = int32(train)
	}
	source.Seed(1, block)
	source.Draw(planes, density, &sizes)
}

func TestEveryKernelDrawsTheSameSplitsOfTheRightSize(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for block := range uint64(60) {
			items := 1 + rng.IntN(1<<rng.IntN(13))
			train := rng.IntN(items + 1)
			got, want := guarded(t, rng, items), make([]Plane, items)
			draw(k.NewSource(), got, DensityFor(items, float64(train)), train, block)
			draw(plain.NewSource(), want, DensityFor(items, float64(train)), train, block)
			var sizes [Lanes]int
			for i := range got {
				for lane := range got[i].All() {
					sizes[lane]++
				}
			}
			if !slices.Equal(got, want) || slices.Min(sizes[:]) != train || slices.Max(sizes[:]) != train {
				t.Fatalf("wrong draw of %d from %d", train, items)
			}
		}
	})
}

// wantUniform applies Pearson's test, at five standard deviations on either side.
func wantUniform(t *testing.T, name string, counts map[int]int, cells int) {
	t.Helper()
	total, squares := 0.0, 0.0
	for _, count := range counts {
		total += float64(count)
		squares += float64(count) * float64(count)
	}
	statistic, freedom := squares*float64(cells)/total-total, float64(cells-1)
	if len(counts) != cells || math.Abs(statistic-freedom) > 5*math.Sqrt(2*freedom) {
		t.Errorf("%s: %d of %d outcomes, chi-square %.1f", name, len(counts), cells, statistic)
	}
}

// The law must hold at any density, however ill-suited, and for pairs of lanes
// and of blocks as well as for single splits.
func TestSplitsAreUniformAndIndependent(t *testing.T) {
	source := Fastest().NewSource()
	for _, c := range []struct{ items, train, subsets int }{{5, 2, 10}, {6, 3, 20}, {7, 6, 7}, {7, 3, 35}, {9, 1, 9}, {17, 16, 17}} {
		for _, density := range []Density{{0, 0}, {1, 0}, {1, 1}, {1, 2}, {11, 4}} {
			singles, lanePairs, blockPairs := map[int]int{}, map[int]int{}, map[int]int{}
			planes := make([]Plane, c.items)
			var earlier [Lanes]int
			for block := range uint64(300) {
				draw(source, planes, density, c.train, block)
				masks := valuesOf(planes)
				for lane, mask := range masks {
					singles[mask]++
					if lane%2 == 1 {
						lanePairs[mask*1e6+masks[lane-1]]++
					}
					if block%2 == 1 {
						blockPairs[mask*1e6+earlier[lane]]++
					}
				}
				earlier = masks
			}
			name := fmt.Sprint(c, density)
			wantUniform(t, name, singles, c.subsets)
			wantUniform(t, name+" lanes", lanePairs, c.subsets*c.subsets)
			wantUniform(t, name+" blocks", blockPairs, c.subsets*c.subsets)
		}
	}
}

func TestBelowRejectsTheUnevenRemainder(t *testing.T) {
	source := Fastest().NewSource()
	source.Seed(3, 0)
	residues := map[int]int{}
	for range 30_000 {
		residues[int(source.Below(3<<62)%3)]++ // without rejection, half would be 0
	}
	wantUniform(t, "residues", residues, 3)
}

func BenchmarkDraw(b *testing.B) {
	for _, size := range [][2]int{{89, 44}, {500, 250}, {500, 50}, {10_000, 5000}, {10_000, 9000}} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			source, planes, density := Fastest().NewSource(), make([]Plane, size[0]), DensityFor(size[0], float64(size[1]))
			for block := uint64(0); b.Loop(); block++ {
				draw(source, planes, density, size[1], block)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/Lanes, "ns/split")
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	for _, n := range []int{13, 50, 256, 512} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			k, tile, counter := Fastest(), make([]Plane, len(run)), make([]Plane, 13)
			for b.Loop() {
				k.Add(counter, &tile[0], run[:n])
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/plane")
		})
	}
}
