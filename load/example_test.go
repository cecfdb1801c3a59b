package load_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/overfit/overfit/load"
)

func ExampleReader() {
	const results = `{"id": "q1", "model": "small", "correct": true}
{"id": "q2", "model": "small", "correct": false}
{"id": "q2", "model": "large", "correct": true}
{"id": "q1", "model": "large", "correct": true}`
	input, err := load.Reader(context.Background(), strings.NewReader(results), "results.jsonl", load.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table := input.Table
	fmt.Println(table.Name(table.Best()), "is the best of", table.Candidates())
	fmt.Println(strings.Join(input.Reading, "\n"))
	// Output:
	// large is the best of 2
	// 1 = correct
	// Items in "id", candidates in "model", scores in "correct"
}

func ExampleFiles() {
	options := load.Options{Score: []string{"score"}, Threshold: new(0.5)}
	input, err := load.Files(context.Background(), []string{"testdata/promptfoo/results.json"}, options)
	if err != nil {
		log.Fatal(err)
	}
	for j := range input.Table.Candidates() {
		fmt.Printf("%s: %.2f\n", input.Table.Name(j), input.Table.Mean(j))
	}
	// Output:
	// echo (plain): 0.67
	// echo (hinted): 0.67
}
