package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// isNamedMatrix reports whether the lists of a document are just a matrix of scores and the names of its sides.
func isNamedMatrix(matrices, lists []member, options Options) bool {
	return len(matrices) == 1 && slices.Contains([]string{"scores", "correct", "results", "data", "matrix"}, strings.ToLower(matrices[0].key)) &&
		candidateList(lists, options) != nil && !slices.ContainsFunc(lists, func(m member) bool { return options.listHint(m.key)&hintKey == 0 })
}

// namedMatrix reads a list of lists beside the names of the candidates, and perhaps the ids of the items.
func namedMatrix(rows, all []member, options Options) (*Source, error) {
	candidates := candidateList(all, options)
	var ids []member
	if k := slices.IndexFunc(all, func(m member) bool { return shape(m.value) == "[" && options.listHint(m.key)&HintItem != 0 }); k >= 0 {
		ids = []member{{"item", all[k].value}}
	}
	if len(rows) != len(candidates) {
		f, names := &frame{data: rows}, []string{}
		if ids != nil {
			f.index, names = members(ids[0].value), []string{"item"}
		}
		for _, candidate := range candidates {
			names = append(names, Unquote(candidate.value))
		}
		return f.source(names), nil
	}
	if len(rows) > 1 && len(members(rows[0].value)) == len(rows) {
		return nil, errors.New("its scores have as many rows as columns, so either may be the candidates: write them as {candidate: [scores]}")
	}
	for k := range rows {
		rows[k].key = Unquote(candidates[k].value)
	}
	return byColumns(append(ids, rows...), false)
}

// byColumns joins objects on their keys, which become a first column without a
// name, or joins arrays by position.
func byColumns(columns []member, keyed bool) (*Source, error) {
	var names []string
	if keyed {
		names = []string{""}
	}
	width, rowOf := len(names)+len(columns), map[string]int{}
	var rows stored
	for _, column := range columns {
		cells := members(column.value)
		if !keyed && len(names) > 0 && len(cells) != len(rows) {
			return nil, fmt.Errorf("the list %q has %d values and %q has %d: give each a value per item", column.key, len(cells), names[0], len(rows))
		}
		for i, cell := range cells {
			// Columns mostly list their keys in one order.
			if keyed && (i >= len(rows) || rows[i].Cells[0] != cell.key) {
				var known bool
				if i, known = rowOf[cell.key]; !known {
					i, rowOf[cell.key] = len(rows), len(rows)
				}
			}
			if i == len(rows) {
				if max(len(cells), i+1) > maxStored/width {
					return nil, errStored
				}
				if rows = append(rows, Row{Line: i + 1, Cells: make([]string, width)}); keyed {
					rows[i].Cells[0] = cell.key
				}
			}
			rows[i].Cells[len(names)] = Unquote(cell.value)
		}
		names = append(names, column.key)
	}
	return &Source{Reader: &rows, Unit: "record", Names: func() []string { return names }}, nil
}

// A frame reads rows beside their ids, as pandas writes with orient="split".
type frame struct {
	index, data []member
	row         Row
}

func splitFrame(parts map[string]string) *Source {
	f := &frame{index: members(parts["index"]), data: members(parts["data"])}
	var names []string
	if f.index != nil {
		names = []string{""}
	}
	return f.source((&scanner{text: parts["columns"], ended: true}).cells(names))
}

func (f *frame) source(names []string) *Source {
	return &Source{Reader: f, Unit: "record", Strict: true, Names: func() []string { return names }}
}

func (f *frame) Focus(Focus) {}

func (f *frame) Next() (*Row, error) {
	i := f.row.Line
	if i == len(f.data) {
		return nil, io.EOF
	}
	if f.row.Cells = f.row.Cells[:0]; i < len(f.index) {
		f.row.Cells = append(f.row.Cells, Unquote(f.index[i].value))
	}
	s := scanner{text: f.data[i].value, ended: true}
	f.row.Line, f.row.Cells = i+1, s.cells(f.row.Cells)
	return &f.row, s.err
}
