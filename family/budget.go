package family

import (
	"context"
	"fmt"
	"math"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/internal/memory"
)

// A budget decides early whether a formula is within reach. Once a short trial
// is over, it extrapolates from the layers so far, and either refuses or sees the
// work through. Its seconds are estimates, and use no clock.
type budget struct {
	ctx          context.Context
	trial, limit float64
	// overrun multiplies the limit once the trial is passed, so that a forecast
	// that was too low seldom ends in a late refusal.
	overrun  float64
	progress func() float64 // the share of the layers that is done

	// These grow with the layers. Planned work is counted now and done at the end.
	done, planned, bytes float64
	// These are paid once, before the work.
	setup, setupBytes float64
	prepaid           bool

	refusal error
}

func (b *budget) seconds() float64 { return b.setup + b.done + b.planned }

// spend records work that is about to be done, and reports whether to go on.
func (b *budget) spend(seconds float64) bool {
	if !b.prepaid {
		b.done += seconds
	}
	if b.done > b.trial || b.bytes > mostTrialBytes && b.trial < math.Inf(1) {
		b.trial = math.Inf(1) // measuring the progress is work too
		b.decide(b.progress())
	}
	return b.seconds() <= b.limit && b.refusal == nil && b.ctx.Err() == nil
}

// mostTrialBytes ends a trial whose terms fill the memory sooner than the time.
const mostTrialBytes = 1e8

// plan records work that is put off, and the memory that waits for it.
func (b *budget) plan(seconds, bytes float64) bool {
	b.planned, b.bytes = b.planned+seconds, b.bytes+bytes
	return b.spend(0)
}

// prepare does work whose cost is known beforehand and serves many layers. In
// fractions, the terms that it makes will take about twice as long again.
func (s *solver) prepare(seconds, bytes float64, work func()) {
	b := &s.budget
	b.setup, b.setupBytes = b.setup+seconds, max(b.setupBytes, bytes)
	if !s.float && 3*b.setup > b.limit {
		b.refuse(fmt.Sprintf("%.0f seconds", b.limit))
	}
	if b.setup > b.trial {
		b.decide(1)
	}
	if b.stopped() == nil {
		b.prepaid = true
		work()
		b.prepaid = false
	}
}

// decide ends the trial.
func (b *budget) decide(progress float64) {
	b.judge(progress)
	b.trial, b.limit = math.Inf(1), b.limit*b.overrun
}

// judge refuses if the whole is too large, given that this share of it is counted.
func (b *budget) judge(progress float64) {
	progress = max(progress, 1e-9)
	if b.setup+(b.done+b.planned)/progress > b.limit {
		b.refuse(fmt.Sprintf("%.0f seconds", b.limit))
	} else if most := memory.MostBytes(); b.setupBytes+b.bytes/progress > most {
		b.refuse(fmt.Sprintf("%.2g GB of memory", most/1e9))
	}
}

func (b *budget) refuse(limit string) {
	if b.refusal == nil {
		b.refusal = fmt.Errorf("its formula is %w at this size (over %s)", exact.ErrOutOfReach, limit)
	}
}

// stopped returns the reason to give up, if any.
func (b *budget) stopped() error {
	if b.judge(1); b.refusal != nil {
		return b.refusal
	}
	return b.ctx.Err()
}
