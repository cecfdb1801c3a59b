package bound

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/split"
)

// Each test takes a counterexample to a statement as the papers print it, and
// shows that the corrected form survives it.

func wantFraction(t *testing.T, what string, got *big.Rat, want string) {
	t.Helper()
	if got.RatString() != want {
		t.Errorf("%s is %v, want %s", what, got, want)
	}
}

func (p problem) q() *big.Rat { return p.truth().Q(p.eps.Rat()) }

func (p problem) value(t *testing.T, name string) *big.Rat {
	return byName(p.catalog(t, Options{}), p.eps)[name].Exact
}

func TestErratumFloorInFormula11(t *testing.T) {
	p := newProblem("00", 1, "1/2", split.Pessimistic)
	wantFraction(t, "with the floor (11)", p.plain().eleven(floor(p.eps.Rat())), "1")
	wantFraction(t, "with the ceiling (11)", p.value(t, "formula-11"), "0")
	wantFraction(t, "Q", p.q(), "0")
}

func TestErratumSimplifiedProcedureIsNotFormula11(t *testing.T) {
	p := newProblem("000 001 010", 1, "1/4", split.Pessimistic)
	plan := must(exact.Simplified(p.set, split.Question{Sizes: p.sizes, Ties: p.ties, Eps: []split.Eps{p.eps}}))
	wantFraction(t, "the simplified procedure", must(plan.Run(t.Context(), split.Work{})).Q[0].Exact, "1")
	wantFraction(t, "(11)", p.value(t, "formula-11"), "4/3")
}

func TestErratumPooledFormula12IsNoBound(t *testing.T) {
	p := newProblem("000 001", 1, "1/2", split.Pessimistic)
	wantFraction(t, "pooled (12)", p.value(t, "formula-12-pooled"), "1/2")
	wantFraction(t, "Q", p.q(), "2/3")
	wantFraction(t, "(12) by layer", p.value(t, "formula-12"), "2/3")
}

func TestErratumSillIsNoBound(t *testing.T) {
	sill := func(p problem) float64 {
		return 2 * float(p.value(t, "test-set")) / math.Sqrt(math.Pi*float64(p.sizes.Items))
	}
	p := newProblem("00 01", 1, "1/2", split.Pessimistic)
	wantFraction(t, "Q", p.q(), "1/2")
	wantFraction(t, "the forest bound", p.value(t, "connected"), "1/2")
	if math.Abs(sill(p)-0.399) > 5e-4 {
		t.Errorf("the printed form gives %v", sill(p))
	}

	// The optimistic rule always takes the better of two neighbours, so its Q is H_99.
	ones, zeros := strings.Repeat("1", 99), strings.Repeat("0", 100)
	p = newProblem(ones+"0"+zeros+" "+ones+"1"+zeros, 100, "0.04", split.Optimistic)
	q, forest := float(p.plain().tail(99)), float(p.value(t, "connected"))
	if math.Abs(sill(p)-0.027) > 5e-4 || math.Abs(q-0.286) > 5e-4 || forest < q {
		t.Errorf("the printed form gives %v and the forest %v, and Q is %v", sill(p), forest, q)
	}
}

func TestErratumBaxShift(t *testing.T) {
	// One ball of radius 1 covers the set, and the claim is about R(1/4 + r/l).
	p := newProblem("000 100 010 001", 2, "3/4", split.Pessimistic)
	wantFraction(t, "shifted by r/l, the bound", p.plain().shifted(1, p.sizes.Train).worst(), "2/3")
	wantFraction(t, "R", p.truth().R(p.eps.Rat()), "1")
	wantFraction(t, "shifted by r/min(l, k), the bound", p.plain().shifted(1, 1).worst(), "1")
	if got := p.value(t, "bax"); got.Cmp(rat(1)) < 0 {
		t.Errorf("the bound is %v", got)
	}
}

func TestErratumPowerNeedsACondition(t *testing.T) {
	wantFraction(t, "Sauer's sum at L = 3, h = 2, where the power is 6.75,", sauer(3, 2).exact, "7")
	for items := 1; items <= 40; items++ {
		power := big.NewRat(3, 2)
		for h := 0; h <= items; h++ {
			if holds := power.Cmp(plain{L: items}.sauer(h)) >= 0; holds != powerCoversSauer(items, h) {
				t.Errorf("at L = %d, h = %d the inequality is %v", items, h, holds)
			}
			power.Mul(power, quo(rat(items), rat(h+1)))
		}
	}
}

func TestErratumProfileStartsAtZero(t *testing.T) {
	p := newProblem("00", 1, "0", split.Pessimistic)
	wantFraction(t, "Q", p.q(), "1")
	wantFraction(t, "the sum, all of it from m = 0,", p.value(t, "shatter-profile"), "1")
}

func TestErratumReferenceOfTheEffectiveCoefficient(t *testing.T) {
	p := newProblem("001 110", 2, "1/4", split.Pessimistic)
	f := must(p.catalog(t, Options{Chosen: p.chosen(p.truth())}).Factors(p.eps, split.Exactly(p.q())))
	wantFraction(t, "from the best candidate, r2", quo(mul(rat(f.Local), p.plain().tail(1)), p.q()), "2/3")
	wantFraction(t, "from the greatest tail, r2", f.R2.Exact, "4/3")
}
