package family_test

import (
	"context"
	"fmt"
	"log"

	"github.com/overfit/overfit/family"
	"github.com/overfit/overfit/split"
)

// The monotonic chain of the paper's Figures 3 and 4.
func ExampleSolve() {
	question := split.Question{
		Sizes: split.Sizes{Items: 200, Train: 100}, Eps: []split.Eps{split.NewEps(1, 20)},
		Ties: split.Pessimistic, Uniform: true, Contributions: true,
	}
	result, err := family.Solve(context.Background(), family.Chain{Base: 20, Length: 100}, question, family.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Q = %.4f, R = %.4f\n", result.Q[0].Value, result.R[0].Value)
	for _, share := range result.Candidates[:3] {
		fmt.Printf("%s is chosen with %v and adds %.4f\n", share.Name, share.Chosen.Exact, share.Contributions[0].Value)
	}
	// Output:
	// Q = 0.2051, R = 0.6457
	// a0 is chosen with 1/2 and adds 0.0619
	// a1 is chosen with 50/199 and adds 0.0603
	// a2 is chosen with 25/199 and adds 0.0292
}

func ExampleTable() {
	table, _ := family.Table(family.Grid{Base: 1, Lengths: []int{1, 1}}, 4)
	for j := range table.Candidates() {
		fmt.Println(table.Name(j), table.Mean(j))
	}
	// Output:
	// a[0 0] 0.75
	// a[0 1] 0.5
	// a[1 0] 0.5
	// a[1 1] 0.25
}
