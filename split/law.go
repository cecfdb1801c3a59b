package split

import "math/big"

// A Law counts, exactly and sparsely, the splits that choose each candidate
// with each number of train errors. Q at every eps, both mean errors and P_a
// all follow from it.
type Law struct {
	errors []int
	counts map[cell]*big.Int
}

type cell struct {
	pick
	among int
}

type pick struct {
	candidate, trainErrors int
	sizes                  Sizes
}

// NewLaw returns an empty law for candidates with the given errors on all items.
func NewLaw(errors []int) *Law { return &Law{errors: errors, counts: map[cell]*big.Int{}} }

// Add records splits/among splits that choose the candidate with the given train
// errors. among is 1, except where a random tie shares a split out. The error
// rates are taken over the given sizes, which groups make vary between splits.
func (w *Law) Add(candidate, trainErrors int, sizes Sizes, splits *big.Int, among int) {
	if splits.Sign() != 0 {
		addAt(w.counts, cell{pick{candidate, trainErrors, sizes}, among}, splits)
	}
}

func addAt[K comparable](sums map[K]*big.Int, key K, n *big.Int) {
	if sum, ok := sums[key]; ok {
		sum.Add(sum, n)
	} else {
		sums[key] = new(big.Int).Set(n)
	}
}

// Answer evaluates the law once every split has been added. It leaves R out.
// Sums are taken in integers over one denominator, and divided once.
func (w *Law) Answer(question Question) Answer {
	var total, term, trainItems, testItems big.Int
	chosen, trainErrors, testErrors := map[int]*big.Int{}, map[int]*big.Int{}, map[int]*big.Int{}
	overfit := make([]map[int]*big.Int, len(question.Eps))
	for i := range overfit {
		overfit[i] = map[int]*big.Int{}
	}
	for p, count := range w.commonCounts() {
		sizes, errors := p.sizes, w.errors[p.candidate]
		total.Add(&total, count)
		addAt(chosen, p.candidate, count)
		rateOver := sizes
		if question.Pooled {
			rateOver = Sizes{Items: 2, Train: 1} // divided below, once
			trainItems.Add(&trainItems, term.Mul(count, big.NewInt(int64(sizes.Train))))
			testItems.Add(&testItems, term.Mul(count, big.NewInt(int64(sizes.Test()))))
		}
		addAt(trainErrors, rateOver.Train, term.Mul(count, big.NewInt(int64(p.trainErrors))))
		addAt(testErrors, rateOver.Test(), term.Mul(count, big.NewInt(int64(errors-p.trainErrors))))
		for i, eps := range question.Eps {
			if p.trainErrors <= sizes.Threshold(errors, eps) {
				addAt(overfit[i], p.candidate, count)
			}
		}
	}
	if !question.Pooled {
		trainItems.Set(&total)
		testItems.Set(&total)
	}
	answer := Answer{
		MeanTrainError: meanRate(trainErrors, &trainItems),
		MeanTestError:  meanRate(testErrors, &testItems),
		Chosen:         w.fractions(chosen, &total),
	}
	for _, shares := range overfit {
		var sum big.Int
		for _, share := range shares {
			sum.Add(&sum, share)
		}
		answer.Q = append(answer.Q, Fraction(&sum, &total))
		if question.Contributions {
			answer.Contributions = append(answer.Contributions, w.fractions(shares, &total))
		}
	}
	return answer
}

// commonCounts returns the counts scaled by a common multiple of the tie sizes.
func (w *Law) commonCounts() map[pick]*big.Int {
	factors := map[int]*big.Int{}
	for key := range w.counts {
		factors[key.among] = nil
	}
	multiple := commonMultiple(factors)
	for among := range factors {
		factors[among] = new(big.Int).Quo(multiple, big.NewInt(int64(among)))
	}
	counts := make(map[pick]*big.Int, len(w.counts))
	var scaled big.Int
	for key, count := range w.counts {
		addAt(counts, key.pick, scaled.Mul(count, factors[key.among]))
	}
	return counts
}

// commonMultiple returns the least common multiple of a map's keys.
func commonMultiple(byNumber map[int]*big.Int) *big.Int {
	multiple := big.NewInt(1)
	for key := range byNumber {
		n := big.NewInt(int64(key))
		multiple.Mul(multiple, n.Quo(n, new(big.Int).GCD(nil, nil, multiple, n)))
	}
	return multiple
}

// meanRate returns the sum of errors/size over the total.
func meanRate(errorsBySize map[int]*big.Int, total *big.Int) Quantity {
	multiple := commonMultiple(errorsBySize)
	var sum, term big.Int
	for size, errors := range errorsBySize {
		sum.Add(&sum, term.Mul(errors, term.Quo(multiple, big.NewInt(int64(size)))))
	}
	return Fraction(&sum, multiple.Mul(multiple, total))
}

func (w *Law) fractions(byCandidate map[int]*big.Int, total *big.Int) []Quantity {
	quantities := make([]Quantity, len(w.errors))
	zero := Exactly(new(big.Rat))
	for a := range quantities {
		quantities[a] = zero
		if count, ok := byCandidate[a]; ok {
			quantities[a] = Fraction(count, total)
		}
	}
	return quantities
}
