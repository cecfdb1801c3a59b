package load

import "github.com/overfit/overfit/matrix"

// A block turns rows of bits into columns, 64 by 64.
type block struct {
	sheet   *sheet
	columns []*column
	words   int // in a row
	tiles   [][64]uint64
	first   int // the item of the first row
	rows    int
}

// newBlock prepares the columns for about the expected number of items.
func newBlock(s *sheet, columns []*column, expected int) *block {
	const mostWords = 32 << 20 // the estimate comes from the file, and may be false
	if room := (expected + expected/16 + 63) / 64; room > 0 && room <= mostWords/len(columns) {
		all := make(matrix.Bits, room*len(columns))
		for j, c := range columns {
			c.wrong = all[j*room : j*room : (j+1)*room]
		}
	}
	return &block{sheet: s, columns: columns, words: (len(columns) + 63) / 64}
}

// add records an item's scores, of which bit j is that of column j, or its opposite.
func (b *block) add(item int, ones []uint64, opposite bool) {
	if item != b.first+b.rows || item&63 == 0 {
		b.flush()
		b.first = item
	}
	if b.tiles == nil {
		b.tiles = make([][64]uint64, b.words)
	}
	for w, word := range ones {
		if opposite {
			word = ^word
		}
		b.tiles[w][b.rows] = word
	}
	b.rows++
}

func (b *block) flush() {
	if b.rows == 0 {
		return
	}
	for w := range b.tiles {
		tile := &b.tiles[w]
		transpose(tile)
		for j, c := range b.columns[64*w : min(64*w+64, len(b.columns))] {
			b.sheet.addBits(c, b.first, b.rows, tile[j])
		}
	}
	b.first, b.rows = b.first+b.rows, 0
}

// transpose mirrors a square of bits, by swapping ever smaller corners.
func transpose(tile *[64]uint64) {
	mask := uint64(1<<32 - 1)
	for half := uint(32); half > 0; half, mask = half>>1, mask^mask<<(half>>1) {
		for row := uint(0); row < 64; row = (row + half + 1) &^ half {
			swapped := (tile[row]>>(half&63) ^ tile[(row+half)&63]) & mask
			tile[row] ^= swapped << (half & 63)
			tile[(row+half)&63] ^= swapped
		}
	}
}

// addRun records a candidate's scores on the first count items, from bits or their opposites.
func (s *sheet) addRun(c *column, count int, ones []uint64, opposite bool) {
	if c.wrong == nil {
		c.wrong = make(matrix.Bits, 0, len(ones))
	}
	for w, word := range ones {
		if opposite {
			word = ^word
		}
		s.addBits(c, 64*w, min(64, count-64*w), word)
	}
}
