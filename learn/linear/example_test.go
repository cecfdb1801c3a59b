package linear_test

import (
	"context"
	"fmt"
	"log"

	"github.com/overfit/overfit/learn/linear"
)

// No line computes exclusive or, and four miss it by one point.
func ExampleClassifiers() {
	family, err := linear.Classifiers(context.Background(), linear.Sample{
		Points:   [][]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}},
		Positive: []bool{false, true, true, false},
	}, linear.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(family.Table.Candidates(), family.Layers)
	// Output: 14 map[1:4 2:6 3:4]
}
