package learn_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/overfit/overfit/learn"
)

// nearest gives each row the class of the nearest train item.
type nearest struct{ train *learn.Data }

func (nearest) Fit(_ context.Context, train *learn.Data, _ *rand.Rand) (learn.Model, error) {
	return nearest{train}, nil
}

func (n nearest) Predict(rows [][]float64) []int {
	classes := make([]int, len(rows))
	for i, row := range rows {
		least := math.Inf(1)
		for k, other := range n.train.Rows {
			if distance := math.Abs(row[0] - other[0]); distance < least {
				least, classes[i] = distance, n.train.Labels[k]
			}
		}
	}
	return classes
}

func ExampleStudy() {
	data := &learn.Data{Features: []learn.Feature{{Name: "x"}}, Classes: []string{"even ten", "odd ten"}}
	for x := range 60 {
		data.Rows, data.Labels = append(data.Rows, []float64{float64(x)}), append(data.Labels, x/10%2)
	}
	result, err := learn.Study(context.Background(), data, nearest{}, learn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d splits: train error %.2f, test error %.2f\n", result.Splits, result.MeanTrainError.Value, result.MeanTestError.Value)
	// Output: 40 splits: train error 0.00, test error 0.12
}
