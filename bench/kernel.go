package main

import (
	"fmt"

	"github.com/overfit/overfit/bench/peak"
	"github.com/overfit/overfit/internal/kernel"
)

func init() { suites["kernel"] = benchKernel }

// benchKernel sets the adder, in the first cache, beside the processor's peak.
func benchKernel(*bench) {
	const planes, calls, operationsPerPlane = 512, 200_000, 4.5
	tile, counter, offsets := make([]kernel.Plane, planes), make([]kernel.Plane, 14), make([]kernel.Offset, planes)
	for i := range offsets {
		offsets[i] = kernel.OffsetOf(i)
	}
	steps := []kernel.Addition{{Width: uint16(len(counter)), Count: planes}}
	header("Kernel", "Cells a second", "Share of the vector peak")
	for _, k := range kernel.Available() {
		perSecond := planes * calls / fastest(3, func() {
			for range calls {
				k.Add(&counter[0], &tile[0], &offsets[0], steps)
			}
		}).Seconds()
		share := "-"
		if k.Name == "avx2" {
			const rounds = 100_000_000
			most := peak.Operations * rounds / fastest(3, func() { peak.Spin(rounds) }).Seconds()
			share = fmt.Sprintf("%.0f%% of %.1e operations a second", 100*perSecond*operationsPerPlane/most, most)
		}
		row(k.Name, fmt.Sprintf("%.1e", perSecond*kernel.Lanes), share)
	}
}
