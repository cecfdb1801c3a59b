package bound

import (
	"cmp"

	"github.com/overfit/overfit/graph"
)

// addConnected adds the bound on R for connected sets. It replaces the 2008
// slides' D H / sqrt(pi L), which is no bound. If some vector overfits, then a
// root of the spanning forest does, or a vector whose parent does not. The
// second needs the better of the two to sit exactly at its threshold.
func (c *Catalog) addConnected(g *graph.Graph) {
	// Each list holds errors: of a root, or of the better end of an edge.
	var roots, rising, falling []int
	for a, parent := range g.Forest().Parent {
		switch m := g.Set.Errors[a]; {
		case parent < 0:
			roots = append(roots, m)
		case g.Set.Errors[parent] < m:
			rising = append(rising, m-1)
		default:
			falling = append(falling, m)
		}
	}
	rootLayers, worse, better := tallies(roots, cmp.Compare), tallies(rising, cmp.Compare), tallies(falling, cmp.Compare)
	c.add(Bound{Name: "connected", Guaranteed: true, Uniform: true}, func(v *level) number {
		worseAlone := func(m int) number {
			if s := v.Threshold(m+1, v.eps); s > v.Threshold(m, v.eps) {
				return v.chance(event{inTest: 1, marked: m, caught: s, exactly: true})
			}
			return zero
		}
		betterAlone := func(m int) number {
			if s := v.Threshold(m+1, v.eps); s == v.Threshold(m, v.eps) {
				return v.chance(event{inTrain: 1, marked: m, caught: s, exactly: true})
			}
			return zero
		}
		return sum(rootLayers, v.tail).plus(sum(worse, worseAlone)).plus(sum(better, betterAlone))
	})
}
