package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/overfit/overfit/family"
	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/split"
)

type shareJSON struct {
	Name          string          `json:"name,omitempty"`
	Errors        int             `json:"errors"`
	Chosen        *quantityJSON   `json:"chosen,omitempty"`
	Contributions []*quantityJSON `json:"contributions,omitempty"`
}

// theoryJSON is the report of both family and terms, without its shares.
type theoryJSON struct {
	Schema         int               `json:"schema"`
	Family         string            `json:"family,omitempty"`
	Source         string            `json:"source,omitempty"`
	Items          int               `json:"items"`
	Method         methodJSON        `json:"method"`
	MeanTrainError *quantityJSON     `json:"mean_train_error,omitempty"`
	MeanTestError  *quantityJSON     `json:"mean_test_error,omitempty"`
	Overfitting    []overfittingJSON `json:"overfitting"`
	Warnings       []warningJSON     `json:"warnings"`
	Text           string            `json:"text,omitempty"`
}

func shareList(key string, shares []family.Share, encode func(split.Quantity) *quantityJSON) jsonList {
	return jsonList{key, len(shares), func(i int) any {
		entry := shareJSON{Name: shares[i].Name, Errors: shares[i].Errors, Chosen: encode(shares[i].Chosen)}
		for _, part := range shares[i].Contributions {
			if part.Kind != split.Absent {
				entry.Contributions = append(entry.Contributions, encode(part))
			}
		}
		return entry
	}}
}

// theoryText writes the means, Q and R, and the largest shares. The relation
// goes before each number that is a bound.
func theoryText(levels []split.Eps, answer split.Answer, shares []family.Share, kind, relation string) string {
	const digits, widestFraction = 6, 41
	hidden := false
	value := func(q split.Quantity, room int) string {
		cell := relation + probability(q, digits)
		if q.Kind != split.Exact || q.Exact.IsInt() {
			return cell
		}
		if q.Exact.Denom().BitLen() < 4*room && len(q.Exact.RatString()) <= room {
			return cell + " = " + q.Exact.RatString()
		}
		hidden = true
		return cell
	}
	out := text.Table("ll", [][]string{
		{"mean train error", value(answer.MeanTrainError, widestFraction)},
		{"mean test error", value(answer.MeanTestError, widestFraction)},
	})
	rows, room := [][]string{{"eps", "Q: the chosen one overfits"}}, widestFraction
	if answer.R != nil {
		rows[0], room = append(rows[0], "R: some candidate does"), longestFraction-2
	}
	for e, eps := range levels {
		row := []string{text.Shorten(eps.String(), 12), value(answer.Q[e], room)}
		if answer.R != nil {
			row = append(row, value(answer.R[e], room))
		}
		rows = append(rows, row)
	}
	out += "\n" + text.Table("lll", rows) + "\n" + shareTable(levels, shares, kind, relation)
	if hidden {
		out += "Longer fractions are in --json.\n"
	}
	return out + warningLines(answer.Warnings)
}

// shareTable shows the shares that are chosen most often, the best first.
func shareTable(levels []split.Eps, shares []family.Share, kind, relation string) string {
	const shown = 10
	order := make([]int, len(shares))
	for i := range order {
		order[i] = len(shares) - 1 - i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(shares[b].Chosen.Log(), shares[a].Chosen.Log()) })
	order = order[:min(len(order), shown)]
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(shares[a].Errors-shares[b].Errors, b-a) })
	column := func(title string, cell func(family.Share) string) []string {
		cells := []string{title}
		for _, i := range order {
			cells = append(cells, cell(shares[i]))
		}
		return cells
	}
	columns := [][]string{
		column(kind, func(s family.Share) string { return text.Shorten(s.Name, 24) }),
		column("errors", func(s family.Share) string { return strconv.Itoa(s.Errors) }),
		column("chosen", func(s family.Share) string { return relation + probability(s.Chosen, 4) }),
	}
	if kind == "layer" {
		columns = columns[1:]
	}
	title := fmt.Sprintf("How often each %s is chosen", kind)
	if len(shares) > shown {
		title = fmt.Sprintf("The %d %ss chosen most often, of %s in --json", shown, kind, text.Number(len(shares)))
	}
	for e := 0; len(shares[0].Contributions) > 0 && e < len(levels); e++ {
		columns = append(columns, column("eps "+text.Shorten(levels[e].String(), 12), func(s family.Share) string {
			return relation + probability(s.Contributions[e], 3)
		}))
	}
	if len(shares[0].Contributions) > 0 {
		title += ", with contributions to Q"
	}
	return text.Wrap("", title+":") + sideBySide(columns[0], columns[1:]...)
}
