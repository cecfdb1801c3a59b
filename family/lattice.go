package family

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A lattice is a base of errors, followed by disjoint runs of items: the axes.
// A point is the candidate that errs on the base and on the first items of some
// axes. The points are those with at most top extra errors.
type lattice struct {
	base    int
	lengths []int
	starts  []int // the first item of each axis, and the end of the last
	top     int
	name    func(point) string
}

// A point lists its nonzero coordinates, in the order of the axes.
type point []coordinate

type coordinate struct{ axis, steps int }

func newLattice(base int, lengths []int, top int) lattice {
	l := lattice{base: base, lengths: lengths, starts: make([]int, 1, len(lengths)+1)}
	l.starts[0] = base
	for axis, length := range lengths {
		l.starts = append(l.starts, l.starts[axis]+length)
	}
	l.top = min(top, l.room(0))
	return l
}

// cubeOf returns a lattice whose axes are single items. It names a point by the
// numbers of those that it gets wrong, as in a{2 5}.
func cubeOf(base, axes, top int) lattice {
	l := newLattice(base, slices.Repeat([]int{1}, axes), top)
	l.name = func(p point) string { return setName(l.ranges(p, -base)) }
	return l
}

// setName lists the items of the ranges from 1, and a long range as in 3-40.
func setName(ranges []itemRange) string {
	const long = 16
	var numbers []string
	for _, r := range ranges {
		if r.end-r.first >= long {
			numbers = append(numbers, fmt.Sprintf("%d-%d", r.first+1, r.end))
			continue
		}
		for item := r.first; item < r.end; item++ {
			numbers = append(numbers, strconv.Itoa(item+1))
		}
	}
	return "a{" + strings.Join(numbers, " ") + "}"
}

// room returns the items of the axes from the given one on.
func (l lattice) room(axis int) int { return l.starts[len(l.lengths)] - l.starts[axis] }

// layer yields the points with the given extra errors in lexicographic order,
// so that the last, which wins a tie, goes farthest along the first axes. The
// point is reused.
func (l lattice) layer(extra int) iter.Seq[point] {
	return func(yield func(point) bool) {
		var extend func(p point, from, left int) bool
		extend = func(p point, from, left int) bool {
			if left == 0 {
				return yield(p)
			}
			end, _ := slices.BinarySearch(l.starts, l.starts[len(l.lengths)]-left+1)
			for axis := end - 1; axis >= from; axis-- {
				for steps := max(1, left-l.room(axis+1)); steps <= min(left, l.lengths[axis]); steps++ {
					if !extend(append(p, coordinate{axis, steps}), axis+1, left-steps) {
						return false
					}
				}
			}
			return true
		}
		extend(make(point, 0, min(extra, len(l.lengths))), 0, extra)
	}
}

func (l lattice) coordinates(p point) []int {
	steps := make([]int, len(l.lengths))
	for _, c := range p {
		steps[c.axis] = c.steps
	}
	return steps
}

// ranges returns a point's extra errors, with their numbers shifted.
func (l lattice) ranges(p point, shift int) (ranges []itemRange) {
	for _, at := range p {
		first := l.starts[at.axis] + shift
		if len(ranges) == 0 || ranges[len(ranges)-1].end != first {
			ranges = append(ranges, itemRange{first: first})
		}
		ranges[len(ranges)-1].end = first + at.steps
	}
	return ranges
}

func (l lattice) column(p point) column {
	return column{l.name(p), append([]itemRange{{0, l.base}}, l.ranges(p, 0)...)}
}

// layout lists the layers in turn, each as the given function yields it.
func (l lattice) layout(candidates float64, layer func(extra int) iter.Seq[point]) layout {
	return layout{
		fewestErrors: l.base, items: l.base + l.room(0), candidates: candidates,
		columns: func(yield func(column) bool) {
			for extra := range l.top + 1 {
				for p := range layer(extra) {
					if !yield(l.column(p)) {
						return
					}
				}
			}
		},
	}
}

// size returns the number of points, or some number above mostColumns.
func (l lattice) size() float64 {
	if l.top > mostColumns {
		return float64(l.top)
	}
	// sums[n] counts the points with at most n extra errors on the axes so far.
	sums := slices.Repeat([]float64{1}, l.top+1)
	for _, length := range l.lengths {
		if length == 0 {
			continue
		}
		for n := l.top; n > length; n-- {
			sums[n] -= sums[n-length-1]
		}
		for n := range l.top {
			sums[n+1] += sums[n]
		}
		if sums[l.top] > mostColumns {
			break
		}
	}
	return sums[l.top]
}

// exactly returns the event that, on every axis before end, the run of test items
// at its start is as long as the point's coordinate: the next item is in train.
func (l lattice) exactly(p point, end int) term {
	var t term
	for axis := range end {
		t.train += min(l.lengths[axis], 1)
	}
	for _, c := range p {
		if t.test += c.steps; c.axis < end && c.steps == l.lengths[c.axis] {
			t.train--
		}
	}
	return t
}

// wins returns the event on which pessimistic ties choose the point. Below the
// top layer that fixes every run. In the top layer, the run on its last axis may
// go on, and the later ones are free.
func (l lattice) wins(p point, extra int) term {
	switch {
	case extra < l.top:
		return l.exactly(p, len(l.lengths))
	case extra == 0:
		return term{}
	}
	return l.exactly(p, p[len(p)-1].axis)
}
