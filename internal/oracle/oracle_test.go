package oracle

import (
	"math/big"
	"slices"
	"testing"
)

func TestOracleGivesTheGoldenCases(t *testing.T) {
	for _, c := range Golden(t) {
		eps, _ := new(big.Rat).SetString(c.Eps)
		truth := Solve(c.Errors, c.Train, c.Ties)
		got := append([]*big.Rat{truth.Q(eps), truth.R(eps), truth.MeanTrainError, truth.MeanTestError}, truth.Chosen...)
		want := append([]*big.Rat{c.Q, c.R, c.MeanTrainError, c.MeanTestError}, c.P...)
		if slices.CompareFunc(got, want, (*big.Rat).Cmp) != 0 {
			t.Errorf("%s: got %v, want %v", c.Name, got, want)
		}
	}
}
