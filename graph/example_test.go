package graph_test

import (
	"context"
	"fmt"

	"github.com/overfit/overfit/graph"
	"github.com/overfit/overfit/matrix"
)

func Example() {
	table, _ := matrix.FromErrors("0000", "1000", "0100", "1100", "0011")
	g, _ := graph.FromTable(context.Background(), table)
	profile := g.Profile()
	for _, cell := range profile.Cells {
		fmt.Printf("%d errors, connectivity %d: %d\n", cell.Errors, cell.Connectivity, cell.Count)
	}
	fmt.Println("mean connectivity:", profile.MeanConnectivity)
	fmt.Println("components:", g.Forest().Sizes)
	// Output:
	// 0 errors, connectivity 2: 1
	// 1 errors, connectivity 1: 2
	// 2 errors, connectivity 0: 2
	// mean connectivity: 4/5
	// components: [4 1]
}
