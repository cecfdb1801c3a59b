package kernel

import (
	"math/bits"
	"slices"
	"unsafe"
)

// A Weaver draws a block one split at a time, for splits that each have a law
// of their own. Sets of items are words, with item i at bit i%64 of word i/64.
type Weaver struct {
	source    *Source
	squares   []Counts // 32 items of every split in each
	train     []uint64
	scattered []Plane
	upTo      []int32 // how many items of the kind lie up to the end of each word
}

// NewWeaver returns a weaver of the given planes, which are padded to a multiple of 64.
func (s *Source) NewWeaver(planes []Plane) *Weaver {
	words := len(planes) / 64
	return &Weaver{
		source: s, squares: unsafe.Slice((*Counts)(planes), 2*words),
		train: make([]uint64, words), scattered: make([]Plane, (words+3)/4), upTo: make([]int32, words),
	}
}

// Take gives the split in hand exactly so many of the size items of a kind, of
// which it has none yet. It is uniform for the same reason as [Source.Draw].
func (w *Weaver) Take(kind []uint64, size, wanted int) {
	if wanted == 0 {
		return
	}
	w.source.scatter(w.scattered, densityNear(size, wanted))
	seen := 0
	for i, word := range kind {
		taken := word & w.scattered[i/4][i%4]
		w.train[i] |= taken
		wanted -= bits.OnesCount64(taken)
		seen += bits.OnesCount64(word)
		w.upTo[i] = int32(seen)
	}
	for wanted != 0 {
		rank := int32(1 + w.source.Below(uint64(size)))
		i, _ := slices.BinarySearch(w.upTo, rank)
		word := kind[i]
		for range rank - 1 - w.upTo[i] + int32(bits.OnesCount64(word)) {
			word &= word - 1
		}
		if item := word & -word; wanted > 0 && w.train[i]&item == 0 {
			w.train[i] |= item
			wanted--
		} else if wanted < 0 && w.train[i]&item != 0 {
			w.train[i] &^= item
			wanted++
		}
	}
}

// densityNear rounds wanted/size finely enough that chance, not rounding, decides the repair.
func densityNear(size, wanted int) Density {
	digits := (bits.Len(uint(size))+1)/2 + 1
	numerator := int((int64(wanted)<<digits + int64(size)/2) / int64(size))
	spare := min(digits, bits.TrailingZeros(uint(numerator)))
	return Density{numerator >> spare, digits - spare}
}

// Place makes the split in hand that of a lane, and starts an empty one.
func (w *Weaver) Place(lane uint8) {
	for i, word := range w.train {
		w.squares[2*i].Values()[slot(lane)], w.squares[2*i+1].Values()[slot(lane)] = int32(word), int32(word>>32)
	}
	clear(w.train)
}

// Finish gives each item its plane, once every lane has been placed.
func (w *Weaver) Finish() {
	for i := range w.squares {
		w.source.kernel.transpose(&w.squares[i])
	}
}
