package grid

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"
	"unsafe"
)

// Input that may be past a limit is measured before it is held. What cannot be
// read again waits in a temporary file. Without such a file, the limit is still
// met, only later.

// temporary creates a file that lasts until f is closed.
func (f *File) temporary() (*os.File, error) {
	file, err := os.CreateTemp("", "overfit")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	if os.Remove(file.Name()) != nil {
		f.closers = append(f.closers, func() error { return os.Remove(file.Name()) })
	}
	f.closers = append(f.closers, file.Close)
	return file, nil
}

// An ending is given a text piece by piece, and reports whether the record at
// its start may end in that piece.
type ending func(piece string) bool

// until waits for a byte that lies beyond the first piece.
func until(last byte) ending {
	pieces := 0
	return func(piece string) bool {
		pieces++
		return pieces > 1 && strings.IndexByte(piece, last) >= 0
	}
}

// valueEnding follows the brackets and strings of a JSON value.
func valueEnding() ending {
	depth, inString, escaped := 0, false, false
	return func(piece string) bool {
		if inString && !escaped && !strings.Contains(piece, `"`) && !strings.HasSuffix(piece, `\`) {
			return false
		}
		for i := range len(piece) {
			switch c := piece[i]; {
			case escaped:
				escaped = false
			case inString:
				inString, escaped = c != '"', c == '\\'
			case c == '"':
				inString = true
			case c == '{' || c == '[':
				depth++
			case c == '}' || c == ']':
				if depth--; depth <= 0 {
					return true
				}
			case depth <= 0 && (c == ',' || c == '\n'):
				return true
			}
		}
		return false
	}
}

// measure returns about how long the record at the start of the text is.
func (b *buffer) measure(ends ending) (int, error) {
	if left := b.size - b.consumed(); left > 0 && left <= MaxLine {
		return int(left), nil
	}
	spill, err := b.file.temporary()
	if err != nil {
		return MaxLine, nil
	}
	length, piece := len(b.text), make([]byte, 1<<18)
	for ended := ends(b.text); !ended; {
		if length > MaxLine {
			return 0, errLong
		}
		n, err := b.from.Read(piece)
		if err != nil && err != io.EOF {
			return 0, err
		}
		length, ended = length+n, err == io.EOF || ends(unsafe.String(&piece[0], n))
		if _, err := spill.Write(piece[:n]); err != nil {
			return 0, err
		}
	}
	b.from = io.MultiReader(io.NewSectionReader(spill, 0, int64(length-len(b.text))), b.from)
	return length, nil
}

// LookAhead shows the rows to come for as long as visit asks for more, and
// [Table.Next] then yields them as usual. The row in hand does not outlive it.
func (t *Table) LookAhead(visit func(*Row) bool) error {
	if f := t.file; f.whole != nil && f.text != nil && (f.JSON == nil || !f.JSON.Single) {
		return t.readAgain(visit)
	}
	const mostBytes = 512 << 20
	spill, err := t.file.temporary()
	if err != nil {
		return nil
	}
	out, rows := bufio.NewWriterSize(spill, 1<<18), &spilled{table: t, Reader: t.source.Reader}
	var record []byte
	var size int64
	for more := true; more && size < mostBytes; size += int64(len(record)) {
		row, err := t.read()
		if rows.ended = err == io.EOF; rows.ended {
			break
		}
		if err != nil {
			return err
		}
		record = row.appendTo(record[:0], t.focus)
		if _, err := out.Write(record); err != nil {
			return err
		}
		more = visit(row)
	}
	rows.from = bufio.NewReaderSize(io.NewSectionReader(spill, 0, size), 1<<18)
	t.source.Reader = rows
	return out.Flush()
}

// readAgain looks ahead through a second reader of the file.
func (t *Table) readAgain(visit func(*Row) bool) error {
	f, err := Open(t.file.ctx, io.NewSectionReader(t.file.whole, 0, t.file.size))
	if err != nil {
		return err
	}
	defer f.Close()
	twin, err := f.Table(t.options)
	if err != nil {
		return err
	}
	for twin.Focus(t.focus); ; {
		row, err := twin.Next()
		if err == io.EOF || err == nil && twin.given > t.given && !visit(row) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// appendTo writes the length of the rest, the line, the packed cells and the others.
func (r *Row) appendTo(record []byte, focus Focus) []byte {
	if r.Shares != nil {
		r.Unpack(focus)
	}
	record = binary.AppendUvarint(append(record, 0, 0, 0, 0), uint64(r.Line))
	record = binary.AppendUvarint(record, uint64(len(r.Ones)))
	for _, word := range r.Ones {
		record = binary.AppendUvarint(record, word)
	}
	before, behind := r.Cells, []string(nil)
	if r.Ones != nil {
		before, behind = r.Cells[:focus.From], r.Cells[focus.To:]
	}
	for _, cells := range [][]string{before, behind} {
		for _, cell := range cells {
			record = append(binary.AppendUvarint(record, uint64(len(cell))), cell...)
		}
	}
	binary.LittleEndian.PutUint32(record, uint32(len(record)-4))
	return record
}

// spilled yields the rows that were looked at, and then those of its Reader.
type spilled struct {
	Reader
	table  *Table
	from   *bufio.Reader
	ended  bool // the Reader has no more
	record []byte
	ones   []uint64
	row    Row
}

func (s *spilled) Next() (*Row, error) {
	start, err := s.from.Peek(4)
	if err == io.EOF && !s.ended {
		s.table.source.Reader = s.Reader
		return s.Reader.Next()
	}
	if err != nil {
		return nil, err
	}
	if err := s.table.file.ctx.Err(); err != nil {
		return nil, err
	}
	length := 4 + int(binary.LittleEndian.Uint32(start))
	s.record = slices.Grow(s.record[:0], length)[:length]
	if _, err := io.ReadFull(s.from, s.record); err != nil {
		return nil, err
	}
	rest := s.record[4:]
	number := func() uint64 {
		value, n := binary.Uvarint(rest)
		rest = rest[n:]
		return value
	}
	s.row, s.ones = Row{Line: int(number()), Cells: s.row.Cells[:0]}, s.ones[:0]
	for range number() {
		s.ones = append(s.ones, number())
		s.row.Ones = s.ones
	}
	for focus := s.table.focus; ; {
		if s.row.Ones != nil && len(s.row.Cells) == focus.From {
			s.row.Cells = slices.Grow(s.row.Cells, focus.To-focus.From)[:focus.To]
		}
		if len(rest) == 0 {
			return &s.row, nil
		}
		n := number()
		s.row.Cells, rest = append(s.row.Cells, unsafe.String(unsafe.SliceData(rest), n)), rest[n:]
	}
}
