package montecarlo

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/overfit/overfit/internal/oracle"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// aimed estimates Q as if plain sampling had said nothing.
func aimed(t *testing.T, losses *matrix.Losses, question split.Question, settings Settings) split.Quantity {
	q := []split.Quantity{{Kind: split.Estimate, Stderr: 1, High: 2}}
	if err := Sharpen(t.Context(), losses, question, q, settings); err != nil {
		t.Fatal(err)
	}
	return q[0]
}

func TestAimedDrawsAgreeWithTheOracle(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	squares, trials := 0.0, 0.0
	for trial := range 300 {
		items := 2 + rng.IntN(11)
		columns, train, ties := oracle.RandomColumns(rng, items, 1+rng.IntN(8)), 1+rng.IntN(items-1), split.Ties(trial%3)
		losses, eps := lossesOf(columns...), split.NewEps(rng.Int64N(9), 12)
		got := aimed(t, losses, ask(losses, train, ties, eps), Settings{Seed: uint64(trial)})
		want, _ := oracle.Solve(columns, train, ties.String()).Q(eps.Rat()).Float64()
		if math.Abs(got.Value-want) > 4.5*got.Stderr {
			t.Fatalf("%v, train %d, %v, eps %v: got %+v, want %v", columns, train, ties, eps, got, want)
		}
		if got.Stderr > 0.01*got.Value && want > 0 {
			squares, trials = squares+math.Pow((got.Value-want)/got.Stderr, 2), trials+1
		}
	}
	if ratio := math.Sqrt(squares / trials); trials < 50 || math.Abs(ratio-1) > 0.25 {
		t.Errorf("over %v trials the spread is %v of the stated error", trials, ratio)
	}
}
