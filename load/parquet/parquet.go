// Package parquet lets package load read Parquet files. Import it for that effect:
//
//	import _ "github.com/overfit/overfit/load/parquet"
package parquet

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/overfit/overfit/load/internal/grid"
)

func init() { grid.Parquet = open }

// A column reads one leaf of the schema, a page at a time.
type column struct {
	leaf   int
	scale  float64 // the divisor of a decimal, or 0
	unused bool
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
}

// A table turns columns into rows, a batch at a time.
type table struct {
	columns []column
	groups  []parquet.RowGroup // those not begun yet
	group   parquet.RowGroup
	left    int64 // rows of that group
	values  []parquet.Value
	batch   []string // its rows, end to end
	unread  []string
	row     grid.Row
}

func open(file io.ReaderAt, size int64, _ grid.Options) (*grid.Source, error) {
	content, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, grid.Damaged("Parquet", err)
	}
	t := &table{groups: content.RowGroups()}
	var names []string
	for _, path := range content.Schema().Columns() {
		leaf, _ := content.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 { // a list is no cell
			continue
		}
		c := column{leaf: leaf.ColumnIndex}
		if logical := leaf.Node.Type().LogicalType(); logical != nil {
			if decimal, ok := logical.Value.(*format.DecimalType); ok {
				c.scale = math.Pow10(int(decimal.Scale))
			}
		}
		t.columns, names = append(t.columns, c), append(names, strings.TrimSpace(strings.Join(path, ".")))
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("it has no column of plain values: write a row per item")
	case len(names) > grid.MaxColumns:
		return nil, grid.ErrWide
	}
	for _, group := range content.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.TotalUncompressedSize > grid.MaxArchive {
				return nil, fmt.Errorf("a column of one row group is past the limit of %d MB: write smaller row groups", grid.MaxArchive>>20)
			}
		}
	}
	rows := min(max(1<<16/len(names), 16), 1024)
	t.values, t.batch = make([]parquet.Value, rows), make([]string, rows*len(names))
	return &grid.Source{Reader: t, Unit: "row", Names: func() []string { return names }, Close: t.release}, nil
}

func (t *table) Focus(focus grid.Focus) {
	for j, used := range focus.Used {
		t.columns[j].unused = !used
	}
}

func (t *table) Next() (*grid.Row, error) {
	if len(t.unread) == 0 {
		if err := t.fill(); err != nil {
			return nil, err
		}
	}
	width := len(t.columns)
	t.row.Line, t.row.Cells, t.unread = t.row.Line+1, t.unread[:width:width], t.unread[width:]
	return &t.row, nil
}

func (t *table) fill() error {
	for t.left <= 0 {
		if err := t.release(); err != nil {
			return err
		}
		if len(t.groups) == 0 {
			return io.EOF
		}
		t.group, t.groups = t.groups[0], t.groups[1:]
		t.left = t.group.NumRows()
	}
	rows, width := int(min(t.left, int64(len(t.values)))), len(t.columns)
	t.left, t.unread = t.left-int64(rows), t.batch[:rows*width]
	clear(t.unread)
	for j := range t.columns {
		c := &t.columns[j]
		if c.pages == nil && !c.unused {
			c.pages = t.group.ColumnChunks()[c.leaf].Pages()
		}
		for done := 0; done < rows && !c.unused; {
			n, err := c.read(t.values[:rows-done])
			if err != nil {
				return grid.Damaged("Parquet", err)
			}
			previous := ""
			for i, value := range t.values[:n] {
				previous = c.text(value, previous)
				t.unread[(done+i)*width+j] = previous
			}
			done += n
		}
	}
	return nil
}

// read returns some values, which hold until the next call.
func (c *column) read(into []parquet.Value) (int, error) {
	for {
		if c.page != nil {
			if n, err := c.values.ReadValues(into); n > 0 {
				return n, nil
			} else if err != io.EOF {
				return 0, errors.Join(err, io.ErrNoProgress)
			}
			parquet.Release(c.page)
		}
		var err error
		if c.page, err = c.pages.ReadPage(); err != nil {
			return 0, err
		}
		c.values = c.page.Values()
	}
}

// text writes a value as a cell. It reuses the cell above where it can.
func (c *column) text(value parquet.Value, above string) string {
	switch kind := value.Kind(); {
	case value.IsNull():
		return ""
	case kind == parquet.Boolean && value.Boolean():
		return "true"
	case kind == parquet.Boolean:
		return "false"
	case kind == parquet.Float:
		return grid.Format(grid.Widen(value.Float()))
	case kind == parquet.Double:
		return grid.Format(value.Double())
	case c.scale != 0 && (kind == parquet.Int32 || kind == parquet.Int64):
		return grid.Format(float64(value.Int64()) / c.scale)
	case kind == parquet.Int32 || kind == parquet.Int64:
		return strconv.FormatInt(value.Int64(), 10)
	case c.scale != 0: // a big-endian integer in two's complement
		digits := value.ByteArray()
		whole := new(big.Int).SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
		number, _ := whole.Float64()
		return grid.Format(number / c.scale)
	case kind == parquet.Int96:
		return value.String()
	case string(value.ByteArray()) == above:
		return above
	}
	return strings.TrimSpace(string(value.ByteArray()))
}

func (t *table) release() (err error) {
	for j := range t.columns {
		if c := &t.columns[j]; c.pages != nil {
			if c.page != nil {
				parquet.Release(c.page)
			}
			err = errors.Join(err, c.pages.Close())
			c.pages, c.page = nil, nil
		}
	}
	return err
}
