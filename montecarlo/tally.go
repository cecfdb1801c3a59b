package montecarlo

import (
	"math"
	"math/big"

	"github.com/overfit/overfit/internal/contest"
	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// A tally is what one thread has seen.
type tally struct {
	losses  *matrix.Losses
	block   *contest.Block
	sampler *contest.Sampler
	core    *coreSampler        // takes the sampler's place, unless nil
	common  [kernel.Lanes]int32 // train errors outside the core
	chooser chooser

	chosen      []int64
	q, r        *contest.Exceedances // r is nil unless asked for
	train, test moments
	pooled      bool
	gaps        [kernel.Lanes]int64
}

func newTally(ready *contest.Contest, core *core, losses *matrix.Losses, question split.Question, k *kernel.Kernel) *tally {
	centre := float64(losses.Totals[losses.Best()]) / float64(losses.Capacity)
	t := &tally{
		losses: losses, block: ready.NewBlock(k), sampler: contest.NewSampler(k, losses, question.Train),
		chosen: make([]int64, len(losses.Totals)), q: ready.NewExceedances(),
		train: moments{centre: centre, scale: 1}, test: moments{centre: centre, scale: 1}, pooled: question.Pooled,
	}
	if t.pooled {
		t.train.scale, t.test.scale = float64(question.Items)/float64(question.Train), float64(question.Items)/float64(question.Test())
	}
	t.chooser = chooser{copies: losses.Copies, source: t.sampler.Source}
	if core != nil {
		t.core = core.newSampler(t.sampler.Source)
	}
	if question.Uniform {
		t.r = ready.NewExceedances()
	}
	return t
}

func (t *tally) draw(seed uint64, block int64) {
	if t.core != nil {
		t.core.splits(t.block.Planes, &t.common, seed, block)
	} else {
		t.sampler.Splits(t.block.Planes, seed, block)
	}
}

// add judges the first lanes of the block, whose splits have been drawn.
func (t *tally) add(lanes int) {
	block, totals, capacity := t.block, t.losses.Totals, t.losses.Capacity
	block.Judge(lanes)
	var train, test partialSums
	size, perTrain, perTest, trainCentre, testCentre := 0, 0.0, 0.0, 0.0, 0.0
	for lane, a := range t.chooser.choose(block.Leaders)[:lanes] {
		if size != block.Train[lane] {
			size = block.Train[lane]
			perTrain, perTest = 1/float64(size), 1/float64(capacity-size)
			trainCentre, testCentre = t.train.centre, t.test.centre
			if t.pooled { // deviations as shares of the whole capacity
				perTrain, perTest = 1/float64(capacity), 1/float64(capacity)
				trainCentre, testCentre = float64(trainCentre*float64(size)*perTrain), float64(testCentre*float64(capacity-size)*perTest)
			}
		}
		total, seen := totals[a], block.Least.At(uint8(lane))+int(t.common[uint8(lane)])
		t.chosen[a]++
		t.gaps[lane] = contest.Gap(total, seen, size, capacity)
		// The conversions keep a compiler from fusing operations, which would round otherwise.
		train = train.with(float64(float64(seen)*perTrain) - trainCentre)
		test = test.with(float64(float64(total-seen)*perTest) - testCentre)
	}
	t.train.add(train)
	t.test.add(test)
	t.q.Add(t.gaps[:lanes], &block.Train)
	if t.r != nil {
		t.r.Add(block.Widest[:lanes], &block.Train)
	}
}

func (t *tally) merge(other *tally) {
	addTo(t.chosen, other.chosen)
	addTo(t.q.Hits, other.q.Hits)
	if t.r != nil {
		addTo(t.r.Hits, other.r.Hits)
	}
	t.train.merge(&other.train)
	t.test.merge(&other.test)
}

func addTo(sums, counts []int64) {
	for i, count := range counts {
		sums[i] += count
	}
}

func (t *tally) answer(splits int64) split.Answer {
	known := map[int64]split.Quantity{} // most of a wide table's candidates share a few counts
	frequencies := func(counts []int64) []split.Quantity {
		quantities := make([]split.Quantity, len(counts))
		for i, count := range counts {
			if _, ok := known[count]; !ok {
				known[count] = split.Frequency(count, splits)
			}
			quantities[i] = known[count]
		}
		return quantities
	}
	step := float64(t.losses.Scale) / float64(t.losses.Capacity)
	answer := split.Answer{
		MeanTrainError: t.train.mean(splits, step), MeanTestError: t.test.mean(splits, step),
		Q: frequencies(t.q.Hits), Chosen: frequencies(t.chosen),
	}
	if len(t.chosen) == 1 {
		answer.Chosen[0] = split.Exactly(big.NewRat(1, 1))
	}
	if t.r != nil {
		answer.R = frequencies(t.r.Hits)
	}
	return answer
}

// partialSums holds one block's sum of deviations from a centre, and of their squares.
type partialSums struct{ first, second float64 }

func (s partialSums) with(x float64) partialSums {
	return partialSums{s.first + x, s.second + float64(x*x)}
}

// moments adds up the blocks of a rate in fixed point, so that their order does not matter.
type moments struct {
	centre, scale       float64 // the rate is centre + scale times the mean deviation
	first, second, term big.Int
}

const fixedPoint = 1 << 54 // a block's sums are at most 2^8

func (m *moments) add(s partialSums) {
	m.first.Add(&m.first, m.term.SetInt64(int64(s.first*fixedPoint)))
	m.second.Add(&m.second, m.term.SetInt64(int64(s.second*fixedPoint)))
}

func (m *moments) merge(other *moments) {
	m.first.Add(&m.first, &other.first)
	m.second.Add(&m.second, &other.second)
}

// mean gives a rate that never varied the error of one that moved once by a
// step, so that no estimate claims to be certain.
func (m *moments) mean(splits int64, step float64) split.Quantity {
	n := float64(splits)
	first, _ := m.first.Float64()
	second, _ := m.second.Float64()
	shift := first / fixedPoint / n
	variance := 0.25 // the most that a rate can have, for want of a second split
	if splits > 1 {
		variance = max(step*step/n, second/fixedPoint/n-float64(shift*shift)) * n / (n - 1)
	}
	value := m.centre + float64(m.scale*shift)
	if value < 1e-15 { // what rounding leaves of a rate that was always 0
		value = 0
	}
	return split.Mean(min(1, value), m.scale*math.Sqrt(variance/n))
}
