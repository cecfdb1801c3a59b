// Package load reads result files into a table.
package load

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// Options say how to read. The zero value suits a clean table.
type Options struct {
	Errors bool // a 1 marks an error, not a correct answer
}

// An Input is a table with an account of how it was read.
type Input struct {
	Table    *matrix.Table
	Source   string   // a short name for what was read
	Reading  []string // short sentences on the reading taken
	Warnings []split.Warning
}

// Files reads one table from files. The path "-" is standard input.
func Files(ctx context.Context, paths []string, options Options) (*Input, error) {
	if len(paths) != 1 {
		return nil, errors.New("give one file")
	}
	if paths[0] == "-" {
		return Reader(ctx, os.Stdin, "standard input", options)
	}
	file, err := os.Open(paths[0])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Reader(ctx, file, filepath.Base(paths[0]), options)
}

// Reader reads one table from a stream, which messages call by the name.
func Reader(_ context.Context, r io.Reader, name string, options Options) (*Input, error) {
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s is empty: it needs a header and a row per item", name)
	}
	spec := matrix.Spec{Items: len(rows) - 1}
	for _, title := range rows[0][1:] {
		spec.Columns = append(spec.Columns, matrix.Column{Name: title, Scores: make([]float64, spec.Items)})
	}
	for i, row := range rows[1:] {
		spec.IDs = append(spec.IDs, row[0])
		for j, cell := range row[1:] {
			score, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, fmt.Errorf("%s, line %d, column %q: %q is no score", name, i+2, rows[0][j+1], cell)
			}
			if options.Errors {
				score = 1 - score
			}
			spec.Columns[j].Scores[i] = score
		}
	}
	input := &Input{Source: name, Reading: []string{"1 = correct"}}
	if options.Errors {
		input.Reading[0] = "1 = error"
	}
	input.Table, err = matrix.New(spec)
	return input, err
}
