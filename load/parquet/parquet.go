// Package parquet lets package load read Parquet files. Import it for that effect:
//
//	import _ "github.com/overfit/overfit/load/parquet"
package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/overfit/overfit/load/internal/grid"
)

func init() { grid.Parquet = open }

// A column reads one leaf of the schema, a page at a time.
type column struct {
	leaf   int
	scale  float64 // the divisor of a decimal, or 0
	half   bool    // it holds float16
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
	rows    int      // in the batch
	next    int
	row     grid.Row

	focus  grid.Focus
	packed grid.Focus // the focus that the batch was read with
	ones   []uint64   // per row, the bits of the cells in focus
	others []uint64   // and of those that are neither 0 nor 1, which are in the batch as text
}

func open(file io.ReaderAt, size int64, _ grid.Options) (*grid.Source, error) {
	content, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, grid.Damaged("Parquet", err)
	}
	t := &table{groups: content.RowGroups()}
	leaves := slices.DeleteFunc(slices.Clone(content.Metadata().Schema), func(node format.SchemaElement) bool { return !node.Type.Valid })
	var names []string
	for _, path := range content.Schema().Columns() {
		leaf, _ := content.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 { // a list is no cell
			continue
		}
		c := column{leaf: leaf.ColumnIndex}
		switch logical := leaves[c.leaf].LogicalType.Value.(type) {
		case *format.DecimalType:
			c.scale = math.Pow10(int(logical.Scale))
		case *format.Float16Type:
			c.half = true
		}
		t.columns, names = append(t.columns, c), append(names, strings.TrimSpace(strings.Join(path, ".")))
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("it has no column of plain values: write a row per item")
	case len(names) > grid.MaxColumns:
		return nil, grid.ErrWide
	}
	window := bufio.NewReaderSize(nil, 512)
	for _, group := range content.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.TotalUncompressedSize > grid.MaxArchive {
				return nil, fmt.Errorf("a column of one row group is past the limit of %s: write smaller row groups", grid.Size(grid.MaxArchive))
			}
			if err := checkPages(file, size, &chunk.MetaData, window); err != nil {
				return nil, grid.Damaged("Parquet", err)
			}
		}
	}
	rows := min(max(1<<18/len(names), 8), 1024)
	t.values, t.batch = make([]parquet.Value, rows), make([]string, rows*len(names))
	return &grid.Source{Reader: t, Unit: "row", Rows: int(min(content.NumRows(), math.MaxInt32)), Names: func() []string { return names }, Close: t.release}, nil
}

// checkPages holds the header of each page to the totals of its chunk, since the
// library takes as much memory as a header claims before it reads the page.
func checkPages(file io.ReaderAt, size int64, chunk *format.ColumnMetaData, window *bufio.Reader) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	for end := min(at+chunk.TotalCompressedSize, size); at < end && chunk.NumValues > 0; {
		rest := io.NewSectionReader(file, at, end-at)
		window.Reset(rest)
		var page format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(window)).Decode(&page); err != nil {
			return err
		}
		read, _ := rest.Seek(0, io.SeekCurrent) // staying in place cannot fail
		at += read - int64(window.Buffered()) + int64(page.CompressedPageSize)
		values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues)
		if page.CompressedPageSize < 0 || at > size || int64(page.UncompressedPageSize) > max(chunk.TotalUncompressedSize, 1<<24) || int64(values) > chunk.NumValues {
			return errors.New("a page claims to be larger than its column")
		}
	}
	return nil
}

func (t *table) Focus(focus grid.Focus) {
	t.focus = focus
	for j, used := range focus.Used {
		t.columns[j].unused = !used
	}
}

func (t *table) words() int { return (t.packed.To - t.packed.From + 63) / 64 }

func (t *table) Next() (*grid.Row, error) {
	if t.next == t.rows {
		if err := t.fill(); err != nil {
			return nil, err
		}
	}
	i, width, words := t.next, len(t.columns), t.words()
	t.next++
	t.row = grid.Row{Line: t.row.Line + 1, Cells: t.batch[i*width : (i+1)*width : (i+1)*width]}
	ones, others := t.ones[i*words:][:words], t.others[i*words:][:words]
	if words > 0 && slices.Max(others) == 0 {
		t.row.Ones = ones
		return &t.row, nil
	}
	for k := range t.packed.To - t.packed.From {
		if others[k>>6]>>(k&63)&1 == 0 {
			t.row.Cells[t.packed.From+k] = grid.Format(float64(ones[k>>6] >> (k & 63) & 1))
		}
	}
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
	t.rows, t.next, t.packed = int(min(t.left, int64(len(t.values)))), 0, t.focus
	t.left -= int64(t.rows)
	t.ones, t.others = make([]uint64, t.rows*t.words()), make([]uint64, t.rows*t.words())
	for j := range t.columns {
		c := &t.columns[j]
		if c.pages == nil && !c.unused {
			c.pages = t.group.ColumnChunks()[c.leaf].Pages()
		}
		for done := 0; done < t.rows && !c.unused; {
			n, err := c.read(t.values[:t.rows-done])
			if err != nil {
				return grid.Damaged("Parquet", err)
			}
			t.place(t.values[:n], done, j)
			done += n
		}
	}
	return nil
}

// place puts values into a column of the batch, from the given row on.
func (t *table) place(values []parquet.Value, row, j int) {
	c, k, words := &t.columns[j], j-t.packed.From, t.words()
	inFocus, above := k >= 0 && j < t.packed.To, ""
	for i := range values {
		if inFocus {
			word := (row+i)*words + k>>6
			if bit := c.bit(&values[i]); bit <= 1 {
				t.ones[word] |= bit << (k & 63)
				continue
			}
			t.others[word] |= 1 << (k & 63)
		}
		above = c.text(values[i], above)
		t.batch[(row+i)*len(t.columns)+j] = above
	}
}

// bit returns a value that is 0 or 1, and more for any other.
func (c *column) bit(value *parquet.Value) uint64 {
	switch kind := value.Kind(); {
	case c.scale != 0:
	case kind == parquet.Boolean, kind == parquet.Int32, kind == parquet.Int64:
		return value.Uint64()
	case kind == parquet.Double:
		if whole := uint64(int64(value.Double())); float64(whole&1) == value.Double() {
			return whole
		}
	}
	return 2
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
	case c.half:
		return grid.Format(grid.Half(binary.LittleEndian.Uint16(value.ByteArray())))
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
