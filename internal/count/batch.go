package count

import (
	"context"
	"math/big"

	"github.com/overfit/overfit/hypergeom"
	"github.com/overfit/overfit/split"
)

// A Batch sorts terms into groups. The zero value is empty.
type Batch struct {
	groups  []Group
	index   map[groupKey]int
	seconds float64
}

type groupKey struct {
	free  hypergeom.Dist
	among uint64
	long  string // a divisor of several words
}

// Add files a term whose weight is divided by among; nil is 1.
func (b *Batch) Add(free hypergeom.Dist, among *big.Int, term Term) {
	if !free.Possible() {
		return
	}
	key := groupKey{free: free}
	if among != nil && among.IsUint64() {
		key.among = among.Uint64()
	} else if among != nil {
		key.long = string(among.Bytes())
	}
	i, ok := b.index[key]
	if !ok {
		if b.index == nil {
			b.index = map[groupKey]int{}
		}
		i = len(b.groups)
		b.index[key], b.groups = i, append(b.groups, Group{Free: free, Among: among})
		b.seconds += GroupSeconds(free)
	}
	b.groups[i].Terms = append(b.groups[i].Terms, term)
}

// Seconds estimates the time that the groups take, apart from their terms.
func (b *Batch) Seconds() float64 { return b.seconds }

// ScaleSeconds estimates the further time that a long common multiple of the
// divisors takes. It stops once that is over the limit.
func (b *Batch) ScaleSeconds(question split.Question, candidates int, limit float64) (seconds float64) {
	scale, plain := big.NewInt(1), Words(question.Items, question.Train)
	sums, terms := float64(candidates*(2+len(question.Eps))), 0
	for _, g := range b.groups {
		terms += len(g.Terms)
	}
	growing := 0.0
	for _, g := range b.groups {
		if g.Among == nil || seconds > limit {
			continue
		}
		words := float64(len(scale.Bits()))
		if missing := MissingFactor(scale, g.Among); missing.BitLen() > 1 {
			scale.Mul(scale, missing)
			growing += sums / 2 * ProductSeconds(plain+words, float64(len(missing.Bits())))
		}
		seconds = growing + float64(terms*(2+len(question.Eps)))*ProductSeconds(words, float64(len(g.Among.Bits()))) +
			sums*(gcdSeconds(plain+words)-gcdSeconds(plain))
	}
	return seconds
}

// Tally sums the terms, for candidates with the given errors on all items.
func (b *Batch) Tally(ctx context.Context, work split.Work, question split.Question, errors []int) (*Tally, error) {
	return Sum(ctx, work, question, errors, len(b.groups), func(t *Tally, i int) error {
		t.Add(b.groups[i])
		return nil
	})
}

// Multiple returns the least common multiple of 1, ..., n.
func Multiple(n int) *big.Int {
	multiple := big.NewInt(1)
	for i := n/2 + 1; i <= n; i++ {
		multiple.Mul(multiple, MissingFactor(multiple, big.NewInt(int64(i))))
	}
	return multiple
}

// Binomials returns C(n, j) for j from first to last, 0 where j is out of range.
func Binomials(n, first, last int) []big.Int {
	row := make([]big.Int, max(0, last-first+1))
	var factor big.Int
	for j := max(first, 0); j <= min(last, n); j++ {
		next := &row[j-first]
		if j == max(first, 0) {
			next.Set(hypergeom.Binomial(n, j))
			continue
		}
		next.Mul(&row[j-first-1], factor.SetInt64(int64(n-j+1)))
		next.Quo(next, factor.SetInt64(int64(j)))
	}
	return row
}
