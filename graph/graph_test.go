package graph

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/overfit/overfit/matrix"
)

// randomGraph grows near-copies that differ on a few items, so that groups of
// every size reach every branch of the search.
func randomGraph(t *testing.T, rng *rand.Rand) *Graph {
	items := 1 + rng.IntN([]int{8, 70, 400}[rng.IntN(3)])
	movable := rng.Perm(items)[:1+rng.IntN(min(items, 20))]
	vectors := []matrix.Bits{matrix.NewBits(items)}
	for range items / 3 {
		vectors[0].Add(rng.IntN(items))
	}
	for range rng.IntN(120) {
		vector := slices.Clone(vectors[rng.IntN(len(vectors))])
		for range 1 + rng.IntN(2) {
			vector.Flip(movable[rng.IntN(len(movable))])
		}
		vectors = append(vectors, vector)
	}
	g, err := New(t.Context(), matrix.NewSet(items, vectors))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// missing lists the errors of a that b does not make.
func missing(set *matrix.Set, a, b int) (items []int) {
	for i := range set.Vectors[a].All() {
		if !set.Vectors[b].Has(i) {
			items = append(items, i)
		}
	}
	return items
}

func TestEdgesAndInferiorityEqualAllPairs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	cutShort := 0
	for range 200 {
		g := randomGraph(t, rng)
		var edges []Edge
		inferiority := make([]int, len(g.Set.Vectors))
		for a := range g.Set.Vectors {
			avoided, up := map[int]bool{}, 0
			for b := range g.Set.Vectors {
				onlyA, onlyB := missing(g.Set, a, b), missing(g.Set, b, a)
				if len(onlyA) == 0 && len(onlyB) == 1 {
					edges, up = append(edges, Edge{a, b, onlyB[0]}), up+1
				}
				for _, item := range onlyA {
					if len(onlyB) == 0 {
						avoided[item] = true
					}
				}
			}
			inferiority[a] = len(avoided)
			if g.Connectivity[a] != up {
				t.Fatalf("connectivity %d, want %d", g.Connectivity[a], up)
			}
		}
		if !slices.Equal(g.Edges, edges) {
			t.Fatalf("edges %v, want %v", g.Edges, edges)
		}
		if got, complete, _ := g.Inferiority(t.Context()); !complete || !slices.Equal(got, inferiority) {
			t.Fatalf("inferiority %v (complete: %v), want %v", got, complete, inferiority)
		}
		got, complete, _ := g.inferiority(t.Context(), rng.Int64N(500))
		for a, want := range inferiority {
			if got[a] > want || complete && got[a] < want {
				t.Fatalf("on a small budget: %v (complete: %v), truly %v", got, complete, inferiority)
			}
		}
		if !slices.Equal(got, inferiority) {
			cutShort++
		}
	}
	if cutShort == 0 {
		t.Error("the small budget never ran out")
	}
}

func TestForestSpansEachComponent(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		g := randomGraph(t, rng)
		forest := g.Forest()
		rootOf := func(a int) int {
			for ; forest.Parent[a] >= 0; a = forest.Parent[a] {
				if g.Set.Vectors[a].Distance(g.Set.Vectors[forest.Parent[a]]) != 1 {
					t.Fatal("a parent is no neighbour")
				}
			}
			return a
		}
		sizes := make([]int, len(forest.Roots))
		for a, m := range g.Set.Errors {
			sizes[slices.Index(forest.Roots, rootOf(a))]++
			if g.Set.Errors[rootOf(a)] > m {
				t.Fatal("a root is not the best of its tree")
			}
		}
		if !slices.Equal(sizes, forest.Sizes) {
			t.Fatalf("sizes %v, want %v", forest.Sizes, sizes)
		}
		for _, edge := range g.Edges {
			if rootOf(edge.Better) != rootOf(edge.Worse) {
				t.Fatal("an edge joins two trees")
			}
		}
	}
}

func TestProfileEqualsItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		g := randomGraph(t, rng)
		p, vertices := g.Profile(), int64(len(g.Set.Errors))
		joint, byLayer, byConnectivity := map[[2]int]int{}, map[int]int{}, map[int]int{}
		for a, m := range g.Set.Errors {
			joint[[2]int{m, g.Connectivity[a]}]++
			byLayer[m]++
			byConnectivity[g.Connectivity[a]]++
		}
		var cells []Cell
		agreement := big.NewRat(1, 1) // one minus the total variation distance
		for m := range g.Set.Items + 1 {
			for q := range len(p.Similarity) {
				count := joint[[2]int{m, q}]
				if count > 0 {
					cells = append(cells, Cell{m, q, count})
				}
				if p.Splitting[m] != byLayer[m] || p.Similarity[q] != byConnectivity[q] {
					t.Fatalf("the marginals are wrong at m = %d, q = %d", m, q)
				}
				gap := big.NewRat(int64(count)*vertices-int64(byLayer[m]*byConnectivity[q]), 2*vertices*vertices)
				agreement.Sub(agreement, gap.Abs(gap))
			}
		}
		if !slices.Equal(p.Cells, cells) || p.Separability.Cmp(agreement) != 0 {
			t.Fatalf("got %v and %v, want %v and %v", p.Cells, p.Separability, cells, agreement)
		}
	}
}

func TestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	vectors := make([]matrix.Bits, 100)
	for a := range vectors {
		vectors[a] = matrix.Bits{uint64(a), 0}
	}
	if _, err := New(ctx, matrix.NewSet(128, vectors)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
