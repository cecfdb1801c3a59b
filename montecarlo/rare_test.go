package montecarlo

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/overfit/overfit/internal/oracle"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// aimed estimates Q and R as if plain sampling had said nothing.
func aimed(t *testing.T, losses *matrix.Losses, question split.Question, settings Settings) [2]split.Quantity {
	unknown := split.Quantity{Kind: split.Estimate, Stderr: 1, High: 2}
	both := [2]split.Quantity{unknown, unknown}
	if err := Sharpen(t.Context(), losses, question, split.Answer{Q: both[:1], R: both[1:]}, settings); err != nil {
		t.Fatal(err)
	}
	return both
}

func TestAimedDrawsAgreeWithTheOracle(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	var squares, trials [2]float64
	for trial := range 300 {
		items := 2 + rng.IntN(11)
		columns, train, ties := oracle.RandomColumns(rng, items, 1+rng.IntN(8)), 1+rng.IntN(items-1), split.Ties(trial%3)
		losses, eps := lossesOf(columns...), split.NewEps(rng.Int64N(9), 12)
		truth := oracle.Solve(columns, train, ties.String())
		for event, got := range aimed(t, losses, ask(losses, train, ties, eps), Settings{Seed: uint64(trial)}) {
			want, _ := []*big.Rat{truth.Q(eps.Rat()), truth.R(eps.Rat())}[event].Float64()
			if math.Abs(got.Value-want) > 4.5*got.Stderr || got.Value > 1 {
				t.Fatalf("%c of %v, train %d, %v, eps %v: got %+v, want %v", "QR"[event], columns, train, ties, eps, got, want)
			}
			if got.Stderr > 0.01*got.Value && want > 0 {
				squares[event] += math.Pow((got.Value-want)/got.Stderr, 2)
				trials[event]++
			}
		}
	}
	for event, n := range trials {
		if ratio := math.Sqrt(squares[event] / n); n < 50 || math.Abs(ratio-1) > 0.25 {
			t.Errorf("over %v trials the spread of %c is %v of the stated error", n, "QR"[event], ratio)
		}
	}
}
