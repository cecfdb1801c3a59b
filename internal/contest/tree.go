package contest

import (
	"context"
	"math/bits"
	"slices"

	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/matrix"
)

const (
	// A vector's parent is one of the first few, or one of those just before it.
	anchors, window = 16, 256
	// The planes of the smallest tile fill a first-level cache of 32 KB.
	smallestTile = 1024
)

// The two directions in which a vector differs from its parent.
const lost, gained = 0, 1

// A tree uses similarity: it counts each vector from its nearest earlier
// neighbour, its parent, and visits only the units on which the two differ.
type tree struct {
	job
	cost    float64
	parents []int // -1 counts from nothing
	tile    int   // planes in a tile
	tiles   int

	// The lists lie end to end in the order of their use; see [tree.listNumber].
	offsets []kernel.Offset
	bounds  []int
}

// planTree spends on the search for parents about a tenth of what the blocks
// would cost without them.
func planTree(ctx context.Context, j job, blocks int64) (*tree, error) {
	t := &tree{job: j, parents: make([]int, len(j.vectors))}
	reach := int(min(window, max(1, blocks/2)))
	if !t.promising(reach) {
		reach = 0
	}
	distances := make([]int, len(j.vectors))
	err := j.each(ctx, len(j.vectors), 16, func(first, end int) {
		for v := first; v < end; v++ {
			t.parents[v], distances[v] = t.nearest(v, reach)
		}
	})
	planes := 0.0
	for _, distance := range distances {
		planes += float64(distance)
	}

	// Tiles grow until the lists are long enough to repay a call.
	listsPerTile := float64(2 * len(j.vectors) * len(j.vectors[0]))
	planeCost := nearPlaneCost
	for t.tile = smallestTile; t.tile < min(j.units, kernel.MaxTile); t.tile *= 2 {
		if planes*float64(t.tile)/float64(j.units)/listsPerTile > listCost/(farPlaneCost-nearPlaneCost)/2 {
			break
		}
		planeCost = farPlaneCost
	}
	t.tiles = (j.units + t.tile - 1) / t.tile
	t.cost = planes*planeCost + listsPerTile*float64(t.tiles)*listCost
	return t, err
}

// promising tries a sample of a long list, to see whether parents are worth the search.
func (t *tree) promising(reach int) bool {
	const sample = 256
	stride := len(t.vectors) / sample
	if stride < 16 {
		return true
	}
	adopted := 0
	for v := stride - 1; v < len(t.vectors); v += stride {
		if parent, _ := t.nearest(v, reach); parent >= 0 {
			adopted++
		}
	}
	return adopted > sample/32
}

// nearest returns no parent unless one saves more than its second list costs.
func (t *tree) nearest(v, reach int) (parent, distance int) {
	const parentCost = 40 // in planes
	own := 0
	for _, set := range t.vectors[v] {
		own += set.Count()
	}
	parent, distance = -1, own-parentCost
	for other := v - 1; other >= 0; other-- {
		if other < v-reach {
			other = min(other, anchors-1, reach)
		}
		apart := 0
		for digit, set := range t.vectors[v] {
			apart += set.Distance(t.vectors[other][digit])
		}
		if apart < distance {
			parent, distance = other, apart
		}
	}
	if parent < 0 {
		return -1, own
	}
	return parent, distance
}

// listNumber orders the lists by batch, direction, tile, vector and digit.
func (t *tree) listNumber(v, direction, tile int) int {
	first := v / batch * batch
	size := min(batch, len(t.vectors)-first)
	return (first*2*t.tiles + (direction*t.tiles+tile)*size + v - first) * len(t.vectors[0])
}

// eachList calls do with the sets whose difference, within a tile, is each list.
func (t *tree) eachList(ctx context.Context, do func(number int, has, lacks matrix.Bits)) error {
	empty := matrix.NewBits(t.units)
	return t.each(ctx, len(t.vectors), 16, func(first, end int) {
		for v := first; v < end; v++ {
			for digit, own := range t.vectors[v] {
				inherited := empty
				if t.parents[v] >= 0 {
					inherited = t.vectors[t.parents[v]][digit]
				}
				for tile := range t.tiles {
					from, to := tile*t.tile/64, min(len(own), (tile+1)*t.tile/64)
					if t.parents[v] >= 0 {
						do(t.listNumber(v, lost, tile)+digit, inherited[from:to], own[from:to])
					}
					do(t.listNumber(v, gained, tile)+digit, own[from:to], inherited[from:to])
				}
			}
		}
	})
}

func (t *tree) build(ctx context.Context) error {
	t.bounds = make([]int, 1+2*t.tiles*len(t.vectors)*len(t.vectors[0]))
	err := t.eachList(ctx, func(number int, has, lacks matrix.Bits) {
		length := 0
		for w, word := range has {
			length += bits.OnesCount64(word &^ lacks[w])
		}
		t.bounds[number+1] = length
	})
	if err != nil {
		return err
	}
	for i := range t.bounds[1:] {
		t.bounds[i+1] += t.bounds[i]
	}
	t.offsets = make([]kernel.Offset, t.bounds[len(t.bounds)-1])
	return t.eachList(ctx, func(number int, has, lacks matrix.Bits) {
		list := t.offsets[t.bounds[number]:][:0]
		for w, word := range has {
			for word &^= lacks[w]; word != 0; word &= word - 1 {
				list = append(list, kernel.OffsetOf(64*w+bits.TrailingZeros64(word)))
			}
		}
	})
}

// newCounter finds parent + gained - lost, where -lost is 1 plus the inverse of lost.
func (t *tree) newCounter(k *kernel.Kernel) Counter {
	const ring = window + batch // the anchors keep their counters, and the rest take turns
	slots := make([]kernel.Plane, min(len(t.vectors), anchors+ring)*t.width)
	slot := func(v int) []kernel.Plane {
		if v >= anchors+ring {
			v = anchors + (v-anchors)%ring
		}
		return slots[v*t.width:][:t.width]
	}
	digits := len(t.vectors[0])
	accumulate := func(planes []kernel.Plane, first, end, direction int) {
		for tile := range t.tiles {
			start, bounds := &planes[tile*t.tile], t.bounds[t.listNumber(first, direction, tile):]
			for v := first; v < end; v++ {
				losses := slot(v)
				if tile == 0 && direction == lost {
					clear(losses)
				} else if tile == 0 && t.parents[v] >= 0 {
					k.Invert(losses, &kernel.AllLanes)
				}
				for digit := range digits {
					if bounds[0] < bounds[1] {
						k.Add(losses[digit:], start, t.offsets[bounds[0]:bounds[1]])
					}
					bounds = bounds[1:]
				}
			}
		}
	}
	return func(planes []kernel.Plane, visit func(int, []kernel.Plane)) {
		for first := 0; first < len(t.vectors); first += batch {
			end := min(len(t.vectors), first+batch)
			if slices.Max(t.parents[first:end]) >= 0 {
				accumulate(planes, first, end, lost)
			} else {
				for v := first; v < end; v++ {
					clear(slot(v))
				}
			}
			accumulate(planes, first, end, gained)
			for v := first; v < end; v++ {
				losses := slot(v)
				if parent := t.parents[v]; parent >= 0 {
					k.Sum(losses, &slot(parent)[0], t.width, 1<<64-1)
				}
				visit(v, losses)
			}
		}
	}
}
