package report

import (
	"fmt"

	"github.com/overfit/overfit/bound"
	"github.com/overfit/overfit/split"
)

var factorLabels = []string{"r1, splitting", "r2, similarity", "r3, worst error count", "r4, exponential", "their product", "effective candidates", "their VC dimension"}

func factorCells(f bound.Factors) []string {
	var cells []string
	for _, q := range []split.Quantity{f.R1, f.R2, f.R3, f.R4, f.Total, f.Effective} {
		cells = append(cells, magnitude(q, 3))
	}
	return append(cells, fmt.Sprintf("%.2f", f.Dimension))
}

type factorsJSON struct {
	Reference int           `json:"reference_errors"`
	Effective *quantityJSON `json:"effective_shatter"`
	Dimension float64       `json:"implied_dimension"`
	R1        *quantityJSON `json:"r1"`
	R2        *quantityJSON `json:"r2"`
	R3        *quantityJSON `json:"r3"`
	R4        *quantityJSON `json:"r4"`
	Total     *quantityJSON `json:"total"`
}

// factorsOf returns nil for nil.
func factorsOf(f *bound.Factors) *factorsJSON {
	if f == nil {
		return nil
	}
	return &factorsJSON{
		f.Reference, quantityOf(f.Effective), f.Dimension,
		quantityOf(f.R1), quantityOf(f.R2), quantityOf(f.R3), quantityOf(f.R4), quantityOf(f.Total),
	}
}
