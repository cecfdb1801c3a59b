package contest

import (
	"context"
	"math"
	"math/bits"

	"github.com/overfit/overfit/internal/kernel"
)

// buckets shares partial sums between vectors that need not resemble each
// other, as in Pippenger's method for sums of products. A row is one digit of one
// vector. Within a bundle of up to 8 rows, each unit shows one pattern of bits;
// its plane is added once, to that pattern's bucket, and each row is then the
// sum of half of the buckets.
type buckets struct {
	job
	cost        float64
	rowsEach    int // rows in a full bundle
	tile, tiles int
	bucketWidth int

	bundles []bundle
}

type bundle struct {
	first, rows int // row r is digit r%digits of vector r/digits
	// By tile, the units in the order of their patterns, and where each pattern ends.
	offsets []kernel.Offset
	ends    []uint16
}

func planBuckets(j job) *buckets {
	b := &buckets{job: j, cost: math.Inf(1), tiles: (j.units + kernel.MaxTile - 1) / kernel.MaxTile}
	b.tile = ((j.units+b.tiles-1)/b.tiles + 63) / 64 * 64
	b.tiles = (j.units + b.tile - 1) / b.tile
	b.bucketWidth = bits.Len(uint(min(b.tile, j.units)))
	planeCost := farPlaneCost
	if j.units <= smallestTile {
		planeCost = nearPlaneCost
	}
	rows := len(j.vectors) * len(j.vectors[0])
	for each := 2; each <= 8; each++ {
		patterns := float64(int(1) << each)
		perBundle := float64(j.units)*(1-1/patterns)*planeCost + float64(b.tiles)*patterns*(listCost+2*sumDigitCost*float64(b.bucketWidth))
		if cost := perBundle * float64((rows+each-1)/each); cost < b.cost {
			b.cost, b.rowsEach = cost, each
		}
	}
	return b
}

func (b *buckets) build(ctx context.Context) error {
	digits := len(b.vectors[0])
	for first := 0; first < len(b.vectors); first += batch {
		end := min(len(b.vectors), first+batch) * digits
		for row := first * digits; row < end; row += b.rowsEach {
			b.bundles = append(b.bundles, bundle{first: row, rows: min(b.rowsEach, end-row)})
		}
	}
	return b.each(ctx, len(b.bundles), 1, func(i, _ int) { b.sort(&b.bundles[i]) })
}

// sort is a counting sort of each tile's units by pattern.
func (b *buckets) sort(bundle *bundle) {
	digits := len(b.vectors[0])
	bundle.offsets, bundle.ends = make([]kernel.Offset, b.units), make([]uint16, 0, b.tiles<<bundle.rows)
	patterns := make([]uint8, b.tile)
	for first := 0; first < b.units; first += b.tile {
		size := min(b.tile, b.units-first)
		for unit := 0; unit < size; unit += 8 {
			var eight uint64 // a pattern in each byte
			for r := range bundle.rows {
				word := b.vectors[(bundle.first+r)/digits][(bundle.first+r)%digits][(first+unit)/64]
				eight |= spreadBits[uint8(word>>(unit%64))] << r
			}
			for i := range 8 {
				patterns[unit+i] = uint8(eight >> (8 * i))
			}
		}
		var next [256]uint16
		for _, pattern := range patterns[:size] {
			next[pattern]++
		}
		end := uint16(0)
		for pattern := range 1 << bundle.rows {
			next[pattern], end = end, end+next[pattern]
			bundle.ends = append(bundle.ends, end)
		}
		for unit, pattern := range patterns[:size] {
			bundle.offsets[first+int(next[pattern])] = kernel.OffsetOf(unit)
			next[pattern]++
		}
	}
}

// spreadBits moves bit i of its index to the bottom of byte i.
var spreadBits = func() (table [256]uint64) {
	for i := 1; i < len(table); i++ {
		table[i] = table[i>>1]<<8 | uint64(i&1)
	}
	return table
}()

func (b *buckets) newCounter(k *kernel.Kernel) Counter {
	digits, width := len(b.vectors[0]), b.bucketWidth
	slots := make([]kernel.Plane, min(len(b.vectors), batch)*b.width)
	sums := make([]kernel.Plane, width<<b.rowsEach)
	widened := make([]kernel.Plane, max(width, b.width))

	addBundle := func(bundle *bundle, planes []kernel.Plane, tile int) {
		start, offsets, ends := &planes[tile*b.tile], bundle.offsets[tile*b.tile:], bundle.ends[tile<<bundle.rows:]
		clear(sums[:width<<bundle.rows])
		for pattern := 1; pattern < 1<<bundle.rows; pattern++ {
			if list := offsets[ends[pattern-1]:ends[pattern]]; len(list) > 0 {
				k.Add(sums[pattern*width:][:bits.Len(uint(len(list)))], start, list)
			}
		}
		// The upper half of the buckets has the last row's bit. Fold it onto
		// the lower half for the other rows, then onto itself for this one.
		for r := bundle.rows - 1; r >= 0; r-- {
			lower, upper := sums[:width<<r], sums[width<<r:]
			k.Sum(lower, &upper[0], width, 0)
			for half := len(lower) / 2; half >= width; half /= 2 {
				k.Sum(upper[:half], &upper[half], width, 0)
			}
			v, digit := (bundle.first+r)/digits%batch, (bundle.first+r)%digits
			if digit < b.width { // higher digits are zero
				copy(widened, upper[:width])
				k.Sum(slots[v*b.width+digit:(v+1)*b.width], &widened[0], b.width-digit, 0)
			}
		}
	}
	return func(planes []kernel.Plane, visit func(int, []kernel.Plane)) {
		perBatch := (batch*digits + b.rowsEach - 1) / b.rowsEach
		for first := 0; first < len(b.vectors); first += batch {
			bundles := b.bundles[first/batch*perBatch:]
			clear(slots)
			for tile := range b.tiles {
				for i := range bundles[:min(perBatch, len(bundles))] {
					addBundle(&bundles[i], planes, tile)
				}
			}
			for v := first; v < min(len(b.vectors), first+batch); v++ {
				visit(v, slots[(v-first)*b.width:][:b.width])
			}
		}
	}
}
