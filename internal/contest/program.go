// Package contest finds, in each split of a block, the candidates with the
// least train loss. Enumeration and Monte Carlo differ only in where their
// splits come from and in what they tally.
package contest

import (
	"context"
	"math/bits"
	"runtime"

	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// A Program counts the train losses of a list of vectors, by whichever of two
// plans is cheaper: a tree where they resemble each other, and buckets where
// they do not. The counts are the same.
type Program struct {
	width      int
	NewCounter func(*kernel.Kernel) Counter
}

// A Counter calls visit with each vector's train losses, in order, for the
// splits in the planes. It belongs to one thread.
type Counter func(planes []kernel.Plane, visit func(v int, losses []kernel.Plane))

// A job is what both plans are made from.
type job struct {
	vectors []matrix.Digits
	units   int
	width   int // digits in a counter
	threads int
}

// A batch of vectors visits every tile of planes before the next batch begins.
const batch = 1024

// What the plans cost for each block, in nanoseconds on the processor of the
// benchmarks. Only the ratios matter.
const (
	nearPlaneCost = 0.42 // adding a plane from the first cache
	farPlaneCost  = 0.55 // or from the second
	listCost      = 12
	sumDigitCost  = 0.5
)

// Compile plans for a run of about so many blocks. largest is the greatest total.
func Compile(ctx context.Context, vectors []matrix.Digits, units, largest int, blocks int64, work split.Work) (*Program, error) {
	j := job{vectors: vectors, units: units, width: max(1, bits.Len(uint(largest))), threads: work.Threads}
	// A plan takes up to twice the table's memory, and an analysis makes several in
	// turn. Left to itself, the collector would let them pile up.
	if int64(len(vectors))*int64(len(vectors[0]))*int64(units) > 1<<27 {
		runtime.GC()
	}
	tree, err := planTree(ctx, j, blocks)
	if err != nil {
		return nil, err
	}
	if buckets := planBuckets(j); buckets.cost < tree.cost {
		return &Program{j.width, buckets.newCounter}, buckets.build(ctx)
	}
	return &Program{j.width, tree.newCounter}, tree.build(ctx)
}

// each runs do on ranges of the numbers below n, in parallel.
func (j job) each(ctx context.Context, n, perTask int, do func(first, end int)) error {
	return parallel.Each(ctx, split.Work{Threads: j.threads}, (n+perTask-1)/perTask, func(task int) error {
		do(task*perTask, min(n, (task+1)*perTask))
		return nil
	})
}
