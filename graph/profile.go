package graph

import (
	"math/big"
	"slices"
)

// A Cell counts the vertices of one layer that have one connectivity.
type Cell struct {
	Errors       int // m
	Connectivity int // q
	Count        int // Δ_mq
}

// A Profile is the splitting and similarity profile Δ_mq with its marginals.
type Profile struct {
	Cells []Cell // those that are not empty, by errors and then connectivity

	// Splitting gives Δ_m, the size of each layer that is not empty, by errors.
	Splitting map[int]int
	// Similarity gives the number of vertices with each connectivity from 0 to
	// the greatest. Divided by their total, it is λ_q.
	Similarity []int

	// MeanConnectivity is the number of edges per vertex.
	MeanConnectivity *big.Rat
	// Separability is the share of the vertices on which the profile agrees with
	// the product of its marginals. It is 1 exactly when Δ_mq = Δ_m λ_q:
	//
	//	sum of min(Δ_mq, Δ_m λ_q) / sum of Δ_mq
	Separability *big.Rat
}

// Profile counts the vertices by layer and connectivity.
func (g *Graph) Profile() Profile {
	p := Profile{Splitting: map[int]int{}, Similarity: make([]int, slices.Max(g.Connectivity)+1)}
	for _, layer := range g.Layers() {
		p.Splitting[layer.Errors] = len(layer.Vertices)
		slices.SortFunc(layer.Vertices, func(a, b int) int { return g.Connectivity[a] - g.Connectivity[b] })
		for i, a := range layer.Vertices {
			q := g.Connectivity[a]
			if i == 0 || q != g.Connectivity[layer.Vertices[i-1]] {
				p.Cells = append(p.Cells, Cell{Errors: layer.Errors, Connectivity: q})
			}
			p.Cells[len(p.Cells)-1].Count++
			p.Similarity[q]++
		}
	}
	vertices, shared := int64(len(g.Connectivity)), int64(0)
	for _, cell := range p.Cells {
		shared += min(int64(cell.Count)*vertices, int64(p.Splitting[cell.Errors])*int64(p.Similarity[cell.Connectivity]))
	}
	p.MeanConnectivity = big.NewRat(int64(len(g.Edges)), vertices)
	p.Separability = big.NewRat(shared, vertices*vertices)
	return p
}
