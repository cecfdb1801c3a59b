package rules_test

import (
	"context"
	"fmt"
	"log"

	"github.com/overfit/overfit/learn"
	"github.com/overfit/overfit/learn/rules"
)

func ExampleTrain() {
	data := &learn.Data{Features: []learn.Feature{{Name: "celsius"}}, Classes: []string{"well", "fever"}}
	for i := range 40 {
		data.Rows, data.Labels = append(data.Rows, []float64{float64(36 + i%4)}), append(data.Labels, i%4/2)
	}
	model, err := rules.Train(context.Background(), data, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Rules[1][0].Describe(data.Features))
	fmt.Println(data.Classes[model.Predict([][]float64{{39.2}})[0]])
	// Output:
	// celsius > 37.5
	// fever
}
