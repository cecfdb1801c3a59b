package exact

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/internal/contest"
	"github.com/overfit/overfit/internal/kernel"
	"github.com/overfit/overfit/internal/parallel"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// Enumerate plans to visit all C(L, l) splits. It serves every tie rule, and R.
func Enumerate(set *matrix.Set, question split.Question) (Plan, error) {
	return EnumerateLosses(set.Losses(), question)
}

// EnumerateLosses is [Enumerate] for any table without strata: the one exact
// method for graded scores and for groups.
func EnumerateLosses(losses *matrix.Losses, question split.Question) (Plan, error) {
	if err := question.CheckFor(losses.Units); err != nil {
		return Plan{}, err
	}
	if losses.Strata != nil {
		return Plan{}, errors.New("no exact method keeps strata: use --method montecarlo")
	}
	splits := math.Exp(hypergeom.LogBinomial(question.Items, question.Train))
	candidates := float64(len(losses.Totals))
	cells := float64(losses.Units) * (1 + candidates*float64(len(losses.Vectors[0])))
	nanoseconds := 20 + float64(min(question.Train, question.Test())) + 0.4*candidates + 0.001*cells
	if losses.Capacities != nil || losses.Scale > 1 {
		nanoseconds += 1500 // nearly every split is a new entry of the law
	}
	run := func(ctx context.Context, work split.Work) (split.Answer, error) {
		if splits > 1<<60 {
			return split.Answer{}, errors.New("there are too many splits to count: use --method montecarlo")
		}
		return enumerate(ctx, losses, question, work)
	}
	return Plan{Method: "enumerate", Seconds: min(math.MaxFloat64, splits*nanoseconds/1e9), Run: run}, nil
}

func enumerate(ctx context.Context, losses *matrix.Losses, question split.Question, work split.Work) (split.Answer, error) {
	splits := hypergeom.Binomial(question.Items, question.Train).Int64()
	ready, err := contest.New(ctx, losses, nil, question, splits/kernel.Lanes, work)
	if err != nil {
		return split.Answer{}, err
	}
	perTask := kernel.Lanes * int64(max(1, min(256, 4e7/(float64(losses.Units)*float64(len(losses.Totals))))))
	start := func() *census { return newCensus(ready, losses, question) }
	parts, err := parallel.Run(ctx, work, (splits+perTask-1)/perTask, start, func(c *census, task int64) error {
		walk := newSubsetWalk(question.Sizes, task*perTask)
		for left := min(perTask, splits-task*perTask); left > 0; left -= kernel.Lanes {
			lanes := int(min(left, kernel.Lanes))
			walk.fill(c.block.Planes, lanes)
			c.add(lanes)
		}
		return nil
	})
	if err != nil {
		return split.Answer{}, err
	}
	law := split.NewLaw(losses.Totals)
	for _, part := range parts {
		part.addTo(law)
	}
	answer := law.Answer(question)
	for i := 0; question.Uniform && i < len(question.Eps); i++ {
		var hits int64
		for _, part := range parts {
			hits += part.widest.Hits[i]
		}
		answer.R = append(answer.R, split.Exactly(big.NewRat(hits, splits)))
	}
	return answer, nil
}

// A census counts one thread's splits by outcome.
type census struct {
	losses   *matrix.Losses
	question split.Question
	block    *contest.Block
	widest   *contest.Exceedances
	counts   map[outcome]int64
	// recent takes most counts, since a map is ten times slower. Its entries
	// move to counts when their place is needed.
	recent [1 << recentBits]struct {
		outcome
		splits int64
	}
}

const recentBits = 14

// An outcome is a candidate that wins a split, or shares it among so many columns.
type outcome struct{ candidate, trainLoss, train, among int32 }

func newCensus(ready *contest.Contest, losses *matrix.Losses, question split.Question) *census {
	return &census{
		losses: losses, question: question, block: ready.NewBlock(kernel.Fastest()),
		widest: ready.NewExceedances(), counts: map[outcome]int64{},
	}
}

// columns returns a leader's weight in a tie.
func (c *census) columns(candidate int) int {
	if c.question.Ties == split.Random {
		return c.losses.Copies[candidate]
	}
	return 1
}

func (c *census) add(lanes int) {
	block := c.block
	block.Judge(lanes)
	if c.question.Uniform {
		c.widest.Add(block.Widest[:lanes], &block.Train)
	}
	var among [kernel.Lanes]int32
	for i := range block.Leaders {
		columns := int32(c.columns(block.Leaders[i].Candidate))
		for lane := range block.Leaders[i].Lanes.All() {
			among[lane] += columns
		}
	}
	for i := range block.Leaders {
		for lane := range block.Leaders[i].Lanes.All() {
			key := outcome{int32(block.Leaders[i].Candidate), int32(block.Least.At(lane)), int32(block.Train[lane]), among[lane]}
			hash := uint32(key.candidate)*0x9e3779b1 + uint32(key.trainLoss)*0x85ebca6b + uint32(key.train)*0x27d4eb2f + uint32(key.among)*0xc2b2ae35
			entry := &c.recent[hash>>(32-recentBits)]
			if entry.outcome != key {
				if entry.splits > 0 {
					c.counts[entry.outcome] += entry.splits
				}
				entry.outcome, entry.splits = key, 0
			}
			entry.splits++
		}
	}
}

func (c *census) addTo(law *split.Law) {
	for i := range c.recent {
		if entry := &c.recent[i]; entry.splits > 0 {
			c.counts[entry.outcome] += entry.splits
		}
	}
	for key, splits := range c.counts {
		count := big.NewInt(splits)
		count.Mul(count, big.NewInt(int64(c.columns(int(key.candidate)))))
		sizes := split.Sizes{Items: c.losses.Capacity, Train: int(key.train)}
		law.Add(int(key.candidate), int(key.trainLoss), sizes, count, int(key.among))
	}
}
