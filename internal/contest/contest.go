package contest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// A Contest is a field of candidates, made ready for one question.
type Contest struct {
	losses     *matrix.Losses
	question   split.Question
	field      []int // by rising total loss
	candidates *Program
	capacities *Program // nil where every split has the same train capacity
}

// New prepares the given distinct candidates, or all for a nil field, for a run
// of about so many blocks.
func New(ctx context.Context, losses *matrix.Losses, field []int, question split.Question, blocks int64, work split.Work) (*Contest, error) {
	c := &Contest{losses: losses, question: question, field: slices.Clone(field)}
	if field == nil {
		c.field = question.Ties.Order(losses.Totals)
	}
	// The winner of a tie comes last, or first where the rule is optimistic.
	later := 1
	if question.Ties == split.Optimistic {
		later = -1
	}
	slices.SortFunc(c.field, func(a, b int) int { return cmp.Or(losses.Totals[a]-losses.Totals[b], later*(a-b)) })
	vectors := make([]matrix.Digits, len(c.field))
	for v, a := range c.field {
		vectors[v] = losses.Vectors[a]
	}
	var err error
	c.candidates, err = Compile(ctx, vectors, losses.Units, losses.Totals[c.field[len(c.field)-1]], blocks, work)
	if err == nil && losses.Capacities != nil {
		c.capacities, err = Compile(ctx, []matrix.Digits{losses.Capacities}, losses.Units, losses.Capacity, blocks, work)
	}
	return c, err
}

// A Leader is a candidate with the lanes in which it has the least train loss.
type Leader struct {
	Candidate int
	Lanes     kernel.Plane
	overtook  kernel.Plane
}

// A Block is one thread's workspace. The caller fills Planes, calls
// [Block.Judge] and reads the other fields.
type Block struct {
	Planes []kernel.Plane // the splits, one plane for each unit

	Least kernel.Counts // the least train loss
	// Leaders share each lane only under random ties. The other rules have been applied.
	Leaders []Leader
	// Train is the train side's capacity: its items times the scale.
	Train [kernel.Lanes]int
	// Widest is the greatest [Gap] of any candidate, where the question asks for R.
	Widest [kernel.Lanes]int64

	contest                *Contest
	kernel                 *kernel.Kernel
	candidates, capacities Counter
	least, layerLeast      []kernel.Plane
	counts                 kernel.Counts
	outcome                kernel.Comparison
	// These are made once, since a function value made for each block would be garbage.
	onCandidate, onCapacity func(int, []kernel.Plane)
}

// Gap returns delta times the train capacity times the test capacity, which is
// a whole number.
func Gap(total, trainLoss, train, capacity int) int64 {
	return int64(total)*int64(train) - int64(trainLoss)*int64(capacity)
}

// NewBlock returns a workspace that runs on the given kernel.
func (c *Contest) NewBlock(k *kernel.Kernel) *Block {
	b := &Block{
		Planes: make([]kernel.Plane, c.losses.Units), contest: c, kernel: k, candidates: c.candidates.NewCounter(k),
		least: make([]kernel.Plane, c.candidates.width), layerLeast: make([]kernel.Plane, c.candidates.width),
	}
	b.onCandidate = b.race
	b.onCapacity = func(_ int, train []kernel.Plane) { k.Read(&b.counts, train) }
	for lane := range b.Train {
		b.Train[lane] = c.question.Train * c.losses.Scale
	}
	if c.capacities != nil {
		b.capacities = c.capacities.NewCounter(k)
	}
	return b
}

func (b *Block) measureTrain() {
	if b.capacities == nil {
		return
	}
	b.capacities(b.Planes, b.onCapacity)
	for lane := range b.Train {
		b.Train[lane] = b.counts.At(uint8(lane))
	}
}

// Judge finds the leaders in the first so many lanes.
func (b *Block) Judge(lanes int) {
	b.measureTrain()
	if b.contest.question.Uniform {
		for lane := range b.Widest {
			b.Widest[lane] = math.MinInt64
		}
	}
	b.Leaders = b.Leaders[:0]
	b.candidates(b.Planes, b.onCandidate)
	b.kernel.Read(&b.Least, b.least)
	b.settle(kernel.FirstLanes(lanes))
}

// race compares a candidate with those before it.
func (b *Block) race(v int, losses []kernel.Plane) {
	if v == 0 {
		copy(b.least, losses)
	}
	b.kernel.Lower(b.least, &losses[0], &b.outcome)
	differs, less := &b.outcome.Differs, &b.outcome.Less
	if level := (kernel.Plane{^differs[0] | less[0], ^differs[1] | less[1], ^differs[2] | less[2], ^differs[3] | less[3]}); !level.Empty() {
		b.Leaders = append(b.Leaders, Leader{b.contest.field[v], level, *less})
	}
	if b.contest.question.Uniform {
		b.widen(v, losses)
	}
}

// settle takes from each leader the lanes in which a later one overtook it, and
// then those that it loses by the tie rule.
func (b *Block) settle(open kernel.Plane) {
	ties := b.contest.question.Ties
	for i := len(b.Leaders) - 1; i >= 0; i-- {
		leader := &b.Leaders[i]
		if ties == split.Optimistic && i > 0 {
			leader.Lanes = leader.overtook
		}
		leader.Lanes = leader.Lanes.And(open)
		if ties == split.Random {
			open = open.Without(leader.overtook)
		} else {
			open = open.Without(leader.Lanes)
		}
	}
	b.Leaders = slices.DeleteFunc(b.Leaders, func(leader Leader) bool { return leader.Lanes.Empty() })
}

// widen updates Widest once for each layer: among candidates with one total,
// the least train loss gives the greatest gap.
func (b *Block) widen(v int, losses []kernel.Plane) {
	field, totals := b.contest.field, b.contest.losses.Totals
	total := totals[field[v]]
	if v == 0 || totals[field[v-1]] != total {
		copy(b.layerLeast, losses)
	} else {
		b.kernel.Lower(b.layerLeast, &losses[0], &b.outcome)
	}
	if v+1 < len(field) && totals[field[v+1]] == total {
		return
	}
	b.kernel.Read(&b.counts, b.layerLeast)
	capacity := b.contest.losses.Capacity
	for lane := range b.Widest {
		b.Widest[lane] = max(b.Widest[lane], Gap(total, b.counts.At(uint8(lane)), b.Train[lane], capacity))
	}
}
