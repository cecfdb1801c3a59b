package montecarlo

import (
	"github.com/overfit/overfit/internal/contest"
	"github.com/overfit/overfit/internal/kernel"
)

// A chooser picks one leader in each lane. Where several share a lane, each
// wins in proportion to its number of columns.
type chooser struct {
	copies []int
	source *kernel.Source
	chosen [kernel.Lanes]int32
}

func (c *chooser) choose(leaders []contest.Leader) *[kernel.Lanes]int32 {
	var led, tied kernel.Plane
	for i := range leaders {
		leader := &leaders[i]
		first := leader.Lanes.Without(led)
		for lane := range first.All() {
			c.chosen[lane] = int32(leader.Candidate)
		}
		tied, led = tied.Or(led.And(leader.Lanes)), led.Or(first)
	}
	if !tied.Empty() {
		c.sweep(leaders, c.guess(leaders, tied))
	}
	return &c.chosen
}

// guess settles crowded lanes by rejection: it proposes leaders at random until
// one is in the tie. It returns the lanes that it leaves open.
func (c *chooser) guess(leaders []contest.Leader, tied kernel.Plane) (open kernel.Plane) {
	entries, columns, mostCopies := 0, 0.0, 0
	for i := range leaders {
		shared, copies := leaders[i].Lanes.And(tied), c.copies[leaders[i].Candidate]
		entries += shared.Count()
		columns += float64(shared.Count()) * float64(copies)
		mostCopies = max(mostCopies, copies)
	}
	sweepCost := entries / tied.Count()
	guessCost := 2 * float64(len(leaders)) * float64(mostCopies) * float64(tied.Count()) / columns
	if guessCost+4 > float64(sweepCost) {
		return tied
	}
	open = tied
	for lane := range tied.All() {
		for range sweepCost {
			leader := &leaders[c.source.Below(uint64(len(leaders)))]
			if leader.Lanes.Has(lane) && int(c.source.Below(uint64(mostCopies))) < c.copies[leader.Candidate] {
				c.chosen[lane] = int32(leader.Candidate)
				open.Flip(lane)
				break
			}
		}
	}
	return open
}

// sweep counts each lane's tied columns, draws one, and finds whose it is.
func (c *chooser) sweep(leaders []contest.Leader, tied kernel.Plane) {
	var columns [kernel.Lanes]int32
	for i := range leaders {
		shared, copies := leaders[i].Lanes.And(tied), int32(c.copies[leaders[i].Candidate])
		for lane := range shared.All() {
			columns[lane] += copies
		}
	}
	for lane := range tied.All() {
		columns[lane] = int32(c.source.Below(uint64(columns[lane])))
	}
	for i := range leaders {
		a := int32(leaders[i].Candidate)
		shared, copies := leaders[i].Lanes.And(tied), int32(c.copies[a])
		for lane := range shared.All() {
			passed := columns[lane] >> 31 // -1 once the drawn column is behind
			c.chosen[lane] = a ^ (a^c.chosen[lane])&passed
			columns[lane] -= copies
		}
	}
}
