// Package xlsx lets package load read Excel workbooks. Import it for that effect:
//
//	import _ "github.com/overfit/overfit/load/xlsx"
package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/overfit/overfit/load/internal/grid"
)

func init() { grid.XLSX = open }

func open(file io.ReaderAt, size int64, options grid.Options) (*grid.Source, error) {
	if err := checkArchive(file, size); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, size), excelize.Options{UnzipSizeLimit: grid.MaxArchive})
	if err != nil {
		return nil, grid.Damaged("xlsx", err)
	}
	s := &sheet{book: book}
	source := &grid.Source{Reader: s, Unit: "row", Framed: true, Close: s.close}
	name, others, err := chooseSheet(book, options.Sheet)
	if err == nil {
		s.rows, err = book.Rows(name)
	}
	if err != nil {
		_ = s.close() // the first error says more
		return nil, err
	}
	if others != nil {
		source.Note = fmt.Sprintf("Sheet %q (--sheet for %s)", name, quoteAll(others))
	}
	return source, nil
}

// checkArchive takes the size from the directory of the zip, whose reader refuses
// a member that outgrows it. Then it tests the checksums, since the workbook's
// reader passes over a damaged part as if it were empty.
func checkArchive(file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return grid.Damaged("xlsx", err)
	}
	room := uint64(grid.MaxArchive)
	for _, member := range archive.File {
		if member.UncompressedSize64 > room || size > grid.MaxLine {
			return fmt.Errorf("the workbook is past the limit of %s, or %s unpacked: save it as CSV", grid.Size(grid.MaxLine), grid.Size(grid.MaxArchive))
		}
		room -= member.UncompressedSize64
	}
	for _, member := range archive.File {
		content, err := member.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, content)
			err = errors.Join(err, content.Close())
		}
		if err != nil {
			return grid.Damaged("xlsx", member.Name)
		}
	}
	return nil
}

// chooseSheet returns the sheet that was asked for, or else the first with a
// table of values, and the others that have one.
func chooseSheet(book *excelize.File, wanted string) (name string, others []string, err error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return "", nil, grid.ErrEmpty
	}
	if wanted != "" {
		if k := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); k >= 0 {
			return names[k], nil, nil
		}
		return "", nil, fmt.Errorf("it has no sheet %q: choose from %s", wanted, quoteAll(names))
	}
	if len(names) == 1 {
		return names[0], nil, nil
	}
	best := 0
	var tables []string
	for _, name := range names {
		switch rating := rate(book, name); {
		case rating > best:
			best, tables = rating, []string{name}
		case rating == best:
			tables = append(tables, name)
		}
	}
	return tables[0], append([]string(nil), tables[1:]...), nil
}

// rate returns 2 for a sheet with several rows that hold a 0, a 1 or a word for
// one, 1 for a sheet with several rows of two cells, and 0 for notes.
func rate(book *excelize.File, name string) int {
	const enough = 50
	rows, err := book.Rows(name)
	if err != nil {
		return 0
	}
	defer rows.Close()
	s, wide, scored := sheet{rows: rows}, 0, 0
	for range enough {
		row, err := s.Next()
		if err != nil {
			break
		}
		if len(row.Cells) > 1 {
			wide++
		}
		if slices.ContainsFunc(row.Cells, func(cell string) bool {
			value, kind := grid.Parse(cell)
			return kind >= grid.Number && (value == 0 || value == 1)
		}) {
			scored++
		}
	}
	if scored >= 2 {
		return 2
	}
	return min(wide/2, 1)
}

func quoteAll(names []string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.30q", names[:min(len(names), 5)]), "[]"), `" "`, `", "`)
}

type sheet struct {
	book *excelize.File
	rows *excelize.Rows
	row  grid.Row
}

func (s *sheet) Focus(grid.Focus) {}

// Next gives the stored values, not the rounded ones that a format shows.
func (s *sheet) Next() (*grid.Row, error) {
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return nil, grid.Damaged("xlsx", err)
		}
		return nil, io.EOF
	}
	cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	if err != nil {
		return nil, grid.Damaged("xlsx", err)
	}
	for j, cell := range cells {
		cells[j] = strings.TrimSpace(cell)
	}
	s.row.Line, s.row.Cells = s.row.Line+1, cells
	return &s.row, nil
}

func (s *sheet) close() error {
	if s.rows != nil {
		defer s.rows.Close()
	}
	return s.book.Close()
}
