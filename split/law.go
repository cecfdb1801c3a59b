package split

import "math/big"

// A Law counts, exactly and sparsely, the splits that choose each candidate
// with each number of train errors. Q at every eps, both mean errors and P_a
// all follow from it.
type Law struct {
	errors []int
	counts map[cell]*big.Int
}

type cell struct{ candidate, trainErrors, among int }

// NewLaw returns an empty law for candidates with the given errors on all items.
func NewLaw(errors []int) *Law { return &Law{errors: errors, counts: map[cell]*big.Int{}} }

// Add records splits/among splits that choose the candidate with the given
// train errors. among is 1, except where a random tie shares a split out.
func (w *Law) Add(candidate, trainErrors int, splits *big.Int, among int) {
	key := cell{candidate, trainErrors, among}
	if count, ok := w.counts[key]; ok {
		count.Add(count, splits)
	} else if splits.Sign() != 0 {
		w.counts[key] = new(big.Int).Set(splits)
	}
}

// Answer evaluates the law once every split has been added. It leaves R out.
// Sums are taken in integers over one denominator, and divided once.
func (w *Law) Answer(question Question) Answer {
	rows := w.commonCounts()
	var total, trainErrors, testErrors, term big.Int
	chosen := make([]big.Int, len(w.errors))
	for a, row := range rows {
		for s, count := range row {
			chosen[a].Add(&chosen[a], count)
			trainErrors.Add(&trainErrors, term.Mul(count, big.NewInt(int64(s))))
			testErrors.Add(&testErrors, term.Mul(count, big.NewInt(int64(w.errors[a]-s))))
		}
		total.Add(&total, &chosen[a])
	}
	answer := Answer{
		MeanTrainError: Fraction(&trainErrors, term.Mul(&total, big.NewInt(int64(question.Train)))),
		MeanTestError:  Fraction(&testErrors, term.Mul(&total, big.NewInt(int64(question.Test())))),
		Chosen:         fractions(chosen, &total),
	}
	for _, eps := range question.Eps {
		var overfit big.Int
		shares := make([]big.Int, len(w.errors))
		for a, row := range rows {
			threshold := question.Threshold(w.errors[a], eps)
			for s, count := range row {
				if s <= threshold {
					shares[a].Add(&shares[a], count)
				}
			}
			overfit.Add(&overfit, &shares[a])
		}
		answer.Q = append(answer.Q, Fraction(&overfit, &total))
		if question.Contributions {
			answer.Contributions = append(answer.Contributions, fractions(shares, &total))
		}
	}
	return answer
}

// commonCounts returns the counts by candidate and train errors, all scaled by
// the least common multiple of the tie sizes.
func (w *Law) commonCounts() map[int]map[int]*big.Int {
	multiple := big.NewInt(1)
	factors := map[int]*big.Int{}
	for key := range w.counts {
		if factors[key.among] == nil {
			among := big.NewInt(int64(key.among))
			factors[key.among] = among
			missing := new(big.Int).GCD(nil, nil, multiple, among)
			multiple.Mul(multiple, missing.Quo(among, missing))
		}
	}
	for _, factor := range factors {
		factor.Quo(multiple, factor)
	}
	rows := map[int]map[int]*big.Int{}
	for key, count := range w.counts {
		if rows[key.candidate] == nil {
			rows[key.candidate] = map[int]*big.Int{}
		}
		scaled := new(big.Int).Mul(count, factors[key.among])
		if earlier := rows[key.candidate][key.trainErrors]; earlier != nil {
			scaled.Add(scaled, earlier)
		}
		rows[key.candidate][key.trainErrors] = scaled
	}
	return rows
}

func fractions(counts []big.Int, total *big.Int) []Quantity {
	zero := Exactly(new(big.Rat))
	quantities := make([]Quantity, len(counts))
	for i := range counts {
		quantities[i] = zero
		if counts[i].Sign() != 0 {
			quantities[i] = Fraction(&counts[i], total)
		}
	}
	return quantities
}
