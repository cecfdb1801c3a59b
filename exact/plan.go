// Package exact answers a question over all splits, in exact fractions.
package exact

import (
	"context"

	"github.com/overfit/overfit/split"
)

// A Plan is a method that is ready to answer one question about one set.
type Plan struct {
	Method string
	// Seconds is the estimated time on one core. It depends on the set and the
	// question alone, so that every machine picks the same method.
	Seconds float64
	Run     func(context.Context, split.Work) (split.Answer, error)
}
