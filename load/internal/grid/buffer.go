package grid

import (
	"errors"
	"fmt"
	"io"
	"unsafe"
)

// errShort is a parser's request for more text, after which it starts again.
var errShort = errors.New("the text ends too soon")

var errLong = fmt.Errorf("it is longer than the limit of %s: write a shorter line or record for each item", Size(MaxLine))

// A buffer is a window on a stream, which grows to hold the longest record.
type buffer struct {
	file  *File
	from  io.Reader
	data  []byte
	text  string // the part of data that is not consumed yet
	ended bool   // the stream has no more
	size  int64  // of the stream, or 0 where it is unknown
	read  int64  // bytes taken from the stream
}

func (b *buffer) consumed() int64 { return b.read - int64(len(b.text)) }

// more extends the text. A record that outgrows the window doubles it, so
// parsing afresh after each call takes linear time in all. One that
// outgrows a large window is measured first.
func (b *buffer) more(ends ending) error {
	const first, usual, large = 1 << 16, 1 << 18, 16 << 20
	size := len(b.data)
	switch {
	case len(b.text) > MaxLine:
		return errLong
	case size < usual || len(b.text) > size/2:
		size = min(max(first, 2*size), MaxLine+1)
	}
	if cap(b.data) > large && len(b.text) < cap(b.data) { // it was measured to fit
		size = min(size, cap(b.data))
	}
	if room := size; size > cap(b.data) {
		// Untouched room costs no memory, where doubling on would leave as much again behind.
		if size > large {
			length, err := b.measure(ends)
			if err != nil {
				return err
			}
			room = max(size, min(length, MaxLine)+1)
		}
		b.data = make([]byte, room)
	}
	b.data = b.data[:size]
	kept := copy(b.data, b.text)
	var err error
	for kept < len(b.data) && err == nil {
		var n int
		n, err = b.from.Read(b.data[kept:])
		kept, b.read = kept+n, b.read+int64(n)
	}
	b.text = unsafe.String(&b.data[0], kept)
	if b.ended = err == io.EOF; b.ended {
		return nil
	}
	return err
}
