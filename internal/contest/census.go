package contest

// An Outcome is a candidate that leads a split, alone or Among so many columns.
type Outcome struct{ Candidate, TrainLoss, Train, Among int32 }

// A Census counts splits by outcome. A few hundred outcomes usually take nearly
// all of them, so it keeps the recent ones in a small table, and reports one
// only when its place is needed. The same outcome may be reported many times.
type Census struct {
	report func(outcome Outcome, splits int64)
	recent [1 << 13]struct {
		Outcome
		splits int64
	}
}

// NewCensus returns an empty census.
func NewCensus(report func(outcome Outcome, splits int64)) *Census { return &Census{report: report} }

// Add counts one split for each outcome.
func (c *Census) Add(outcomes []Outcome) {
	for i := range outcomes {
		o := &outcomes[i]
		// One candidate's train losses lie side by side.
		start := uint32(o.Candidate)*0x9e3779b1 + uint32(o.Train)*0x27d4eb2f + uint32(o.Among)*0xc2b2ae35
		entry := &c.recent[(start>>19+uint32(o.TrainLoss))%uint32(len(c.recent))]
		if (entry.Candidate^o.Candidate)|(entry.TrainLoss^o.TrainLoss)|(entry.Train^o.Train)|(entry.Among^o.Among) != 0 {
			if entry.splits > 0 {
				c.report(entry.Outcome, entry.splits)
			}
			entry.Outcome, entry.splits = *o, 0
		}
		entry.splits++
	}
}

// Flush reports all that has not been reported.
func (c *Census) Flush() {
	for i := range c.recent {
		if entry := &c.recent[i]; entry.splits > 0 {
			c.report(entry.Outcome, entry.splits)
			entry.splits = 0
		}
	}
}
