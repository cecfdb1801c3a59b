package exact

import (
	"sort"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/split"
)

// A subsetWalk lists the smaller side of every split, in colexicographic order.
type subsetWalk struct {
	members  []int // ascending, with a sentinel after the last
	inverted bool  // the members are the test items
}

// newSubsetWalk starts at the subset of the given rank, which is the sum of
// C(members[i], i+1).
func newSubsetWalk(sizes split.Sizes, rank int64) subsetWalk {
	size := min(sizes.Train, sizes.Test())
	walk := subsetWalk{members: make([]int, size+1), inverted: size < sizes.Train}
	walk.members[size] = sizes.Items
	for i := size - 1; i >= 0; i-- {
		walk.members[i] = sort.Search(walk.members[i+1], func(n int) bool { return hypergeom.Binomial(n, i+1).Int64() > rank }) - 1
		rank -= hypergeom.Binomial(walk.members[i], i+1).Int64()
	}
	return walk
}

// fill puts the next splits into the first lanes. A step moves only a few
// members, so it marks the changes, and a running xor along the lanes turns
// those into membership.
func (w subsetWalk) fill(planes []kernel.Plane, lanes int) {
	clear(planes)
	members, size := w.members, len(w.members)-1
	for _, item := range members[:size] {
		planes[item].Flip(0)
	}
	for lane := 1; lane <= lanes; lane++ {
		moved := 0
		for moved < size && members[moved]+1 == members[moved+1] {
			moved++
		}
		if moved == size { // this was the last subset
			break
		}
		for i := range moved + 1 {
			from, to := members[i], i
			if i == moved {
				to = from + 1
			}
			members[i] = to
			if lane < lanes {
				planes[from].Flip(uint8(lane))
				planes[to].Flip(uint8(lane))
			}
		}
	}
	var outside uint64
	if w.inverted {
		outside = ^outside
	}
	for i := range planes {
		state := outside
		for word, changes := range planes[i] {
			for shift := 1; shift < 64 && changes != 0; shift *= 2 {
				changes ^= changes << shift
			}
			planes[i][word] = changes ^ state
			state = uint64(int64(planes[i][word]) >> 63)
		}
	}
}
