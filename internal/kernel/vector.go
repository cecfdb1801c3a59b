//go:build (amd64 || arm64) && !purego

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func vectorKernels() []*Kernel {
	name := "neon" // every arm64 processor has it
	if runtime.GOARCH == "amd64" {
		if name = "avx2"; !cpu.X86.HasAVX2 {
			return nil
		}
	}
	return []*Kernel{{
		Name: name, Add: addVector, Invert: invertVector, Sum: sumVector, Lower: lowerVector,
		transpose: transposeVector, decode: decodeVector, strike: strikeVector, fill: fillVector,
	}}
}

//go:noescape
func addVector(counter []Plane, tile *Plane, offsets []Offset)

//go:noescape
func invertVector(planes []Plane, lanes *Plane)

//go:noescape
func sumVector(counters []Plane, others *Plane, width int, carry uint64)

//go:noescape
func lowerVector(least []Plane, counter *Plane, outcome *Comparison)

//go:noescape
func transposeVector(planes *Counts)

//go:noescape
func decodeVector(table []Plane, counter *Plane)

//go:noescape
func strikeVector(planes []Plane, rows *Plane, columns *[8]Plane, struck *Plane)

//go:noescape
func fillVector(planes []Plane, state *generator, masks *fillMasks)
