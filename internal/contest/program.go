// Package contest finds, in each split of a block, the candidates with the
// least train loss. Enumeration and Monte Carlo differ only in where their
// splits come from and in what they tally.
package contest

import (
	"context"
	"math/bits"
	"slices"

	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

const (
	// A candidate's parent is one of the first few, or one of those just before it.
	anchors, window = 16, 256
	// A batch of candidates visits every tile before the next batch begins.
	batch = 1024
	// The planes of the smallest tile fill a first-level cache of 32 KB.
	smallestTile = 1024
	// Past this many offsets (2 bytes each), lists are rebuilt for every block.
	storedOffsets = 1 << 27
)

// A program counts the train losses of a list of vectors. It uses similarity:
// each is counted from its nearest earlier neighbour, its parent, by visiting
// only the units on which the two differ.
type program struct {
	vectors []matrix.Digits
	parents []int // -1 counts from nothing
	width   int   // digits in a counter
	tile    int   // planes in a tile
	tiles   int
	lists   []offsetLists // by vector; nil where they would take too much memory
}

// offsetLists holds one vector's lists, in the order of [program.listNumber].
type offsetLists struct {
	offsets []kernel.Offset
	bounds  []int32
}

// The two directions in which a vector differs from its parent.
const lost, gained = 0, 1

// compile spends on the search for parents about a tenth of what the given
// number of blocks would cost without them.
func compile(ctx context.Context, vectors []matrix.Digits, units, largest int, blocks int64, work split.Work) (*program, error) {
	p := &program{vectors: vectors, parents: make([]int, len(vectors)), width: max(1, bits.Len(uint(largest)))}
	reach := int(min(window, 2*blocks))
	distances := make([]int, len(vectors))
	err := eachVector(ctx, work, len(vectors), func(v int) { p.parents[v], distances[v] = p.nearest(v, reach) })
	if err != nil {
		return nil, err
	}
	var offsets int64
	for _, distance := range distances {
		offsets += int64(distance)
	}

	// Tiles grow until the lists are long enough to repay a call.
	const worthwhileList = 48
	perTile := float64(offsets) / float64(2*len(vectors)*len(vectors[0])) / float64(units)
	p.tile = smallestTile
	for p.tile < kernel.MaxTile && perTile*float64(p.tile) < worthwhileList {
		p.tile *= 2
	}
	p.tiles = (units + p.tile - 1) / p.tile
	if offsets > storedOffsets {
		return p, nil
	}
	p.lists = make([]offsetLists, len(vectors))
	return p, eachVector(ctx, work, len(vectors), func(v int) {
		lists := offsetLists{make([]kernel.Offset, 0, distances[v]), make([]int32, 1, 1+p.listNumber(gained+1, 0, 0))}
		for direction := range 2 {
			for tile := range p.tiles {
				for digit := range vectors[v] {
					lists.offsets = p.appendList(lists.offsets, v, direction, tile, digit)
					lists.bounds = append(lists.bounds, int32(len(lists.offsets)))
				}
			}
		}
		p.lists[v] = lists
	})
}

func eachVector(ctx context.Context, work split.Work, vectors int, do func(v int)) error {
	const perTask = 32
	return parallel.Each(ctx, split.Work{Threads: work.Threads}, (vectors+perTask-1)/perTask, func(task int) error {
		for v := task * perTask; v < min(vectors, (task+1)*perTask) && ctx.Err() == nil; v++ {
			do(v)
		}
		return nil
	})
}

func (p *program) nearest(v, reach int) (parent, distance int) {
	parent = -1
	for _, set := range p.vectors[v] {
		distance += set.Count()
	}
	for other := v - 1; other >= 0; other-- {
		if other < v-reach {
			other = min(other, anchors-1, reach)
		}
		apart := 0
		for digit, set := range p.vectors[v] {
			apart += set.Distance(p.vectors[other][digit])
		}
		if apart < distance {
			parent, distance = other, apart
		}
	}
	return parent, distance
}

func (p *program) listNumber(direction, tile, digit int) int {
	return (direction*p.tiles+tile)*len(p.vectors[0]) + digit
}

// appendList lists the units of a tile on which a vector lost or gained a
// digit, compared with its parent.
func (p *program) appendList(offsets []kernel.Offset, v, direction, tile, digit int) []kernel.Offset {
	has, lacks := p.vectors[v][digit], matrix.Bits(nil)
	if parent := p.parents[v]; parent >= 0 {
		lacks = p.vectors[parent][digit]
	}
	if direction == lost {
		has, lacks = lacks, has
	}
	first := tile * p.tile / 64
	for w := first; w < min(len(has), first+p.tile/64); w++ {
		word := has[w]
		if lacks != nil {
			word &^= lacks[w]
		}
		start, count := len(offsets), bits.OnesCount64(word)
		offsets = slices.Grow(offsets, count)[:start+count]
		base, added := kernel.OffsetOf(64*(w-first)), offsets[start:]
		for i := range added {
			added[i] = base + kernel.OffsetOf(bits.TrailingZeros64(word))
			word &= word - 1
		}
	}
	return offsets
}

// A counter runs a program on one thread.
type counter struct {
	*program
	kernel  *kernel.Kernel
	slots   []kernel.Plane // counters for the anchors, then a ring for the rest
	nothing []kernel.Plane
	rebuilt []kernel.Offset
}

func (p *program) newCounter(k *kernel.Kernel) *counter {
	slots := min(len(p.vectors), anchors+window+batch)
	return &counter{program: p, kernel: k, slots: make([]kernel.Plane, slots*p.width), nothing: make([]kernel.Plane, p.width)}
}

func (c *counter) slot(v int) []kernel.Plane {
	if v < 0 {
		return c.nothing
	}
	if v >= anchors+window+batch {
		v = anchors + (v-anchors)%(window+batch)
	}
	return c.slots[v*c.width:][:c.width]
}

// count calls visit with each vector's train losses, in order. They are
// parent + gained - lost, where -lost is 1 plus the inverse of lost.
func (c *counter) count(planes []kernel.Plane, visit func(v int, losses []kernel.Plane)) {
	for first := 0; first < len(c.vectors); first += batch {
		end := min(len(c.vectors), first+batch)
		for v := first; v < end; v++ {
			clear(c.slot(v))
		}
		c.accumulate(planes, first, end, lost)
		for v := first; v < end; v++ {
			c.kernel.Invert(c.slot(v))
		}
		c.accumulate(planes, first, end, gained)
		for v := first; v < end; v++ {
			losses := c.slot(v)
			c.kernel.AddOneAnd(losses, &c.slot(c.parents[v])[0])
			visit(v, losses)
		}
	}
}

func (c *counter) accumulate(planes []kernel.Plane, first, end, direction int) {
	for tile := range c.tiles {
		start, number := &planes[tile*c.tile], c.listNumber(direction, tile, 0)
		for v := first; v < end; v++ {
			for digit := range c.vectors[v] {
				var offsets []kernel.Offset
				if c.lists != nil {
					lists := &c.lists[v]
					offsets = lists.offsets[lists.bounds[number+digit]:lists.bounds[number+digit+1]]
				} else {
					c.rebuilt = c.appendList(c.rebuilt[:0], v, direction, tile, digit)
					offsets = c.rebuilt
				}
				if len(offsets) > 0 {
					c.kernel.Add(c.slot(v)[digit:], start, offsets)
				}
			}
		}
	}
}
