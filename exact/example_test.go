package exact_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/overfit/overfit/exact"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

func ExampleCheapest() {
	table, _ := matrix.FromErrors("1100000000", "1011000000", "1000111000")
	set, _ := table.Set()
	question := split.Question{Sizes: split.Sizes{Items: 10, Train: 5}, Eps: []split.Eps{split.NewEps(1, 5)}}
	plan, err := exact.Cheapest(set, question, 1)
	if err != nil {
		log.Fatal(err) // no method takes less than a second
	}
	answer, _ := plan.Run(context.Background(), split.Work{})
	fmt.Println("Q =", answer.Q[0].Exact)
	// Output: Q = 283/504
}

// The terms of a monotonic chain, from the proof of Theorem 11.
func ExampleSystem() {
	table, _ := matrix.FromErrors("000001", "100001", "110001")
	system := exact.System{Table: table, Terms: []exact.Term{
		{Candidate: 0, Generating: []int{0}},
		{Candidate: 1, Generating: []int{1}, Destroying: []int{0}},
		{Candidate: 2, Destroying: []int{0, 1}},
	}}
	question := split.Question{Sizes: split.Sizes{Items: 6, Train: 3}, Eps: []split.Eps{split.NewEps(2, 3)}}
	if _, err := system.Check(context.Background(), question.Sizes); err != nil {
		log.Fatal(err)
	}
	answer, _ := system.Answer(context.Background(), question, split.Work{})
	fmt.Println("P_1 =", answer.Chosen[1].Exact, "and Q =", answer.Q[0].Exact)
	// Output: P_1 = 3/10 and Q = 1/5
}

func ExampleRecurrentSystem() {
	table, _ := matrix.FromErrors("0000", "1100")
	system, _ := exact.RecurrentSystem(context.Background(), table, split.Pessimistic)
	_ = exact.SystemFile{System: system}.Write(os.Stdout)
	// Output:
	// {
	//   "schema": 1,
	//   "ties": "pessimistic",
	//   "candidates": [
	//     {"name": "a0", "errors": "0000", "terms": [
	//       {"generating":[],"destroying":[],"weight":1},
	//       {"generating":[],"destroying":[1,2],"weight":-1}]},
	//     {"name": "a1", "errors": "1100", "terms": [
	//       {"generating":[],"destroying":[1,2],"weight":1}]}
	//   ]
	// }
}
