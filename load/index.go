package load

import (
	"hash/maphash"
	"slices"
	"unsafe"
)

// An index numbers strings in the order of their first appearance. It holds no
// pointers, so that millions of ids cost the collector nothing, and it hashes
// only when it must: ids mostly come in ascending order, or in the order that
// they had before.
type index struct {
	text     []byte
	ends     []uint32 // of each string in text
	last     int      // the latest answer
	unsorted bool
	slots    []uint64 // the upper half of a hash, and a number plus one; nil until needed
	seed     maphash.Seed
}

func (x *index) len() int { return len(x.ends) }

func (x *index) at(number int) string {
	start := uint32(0)
	if number > 0 {
		start = x.ends[number-1]
	}
	return unsafe.String(unsafe.SliceData(x.text[start:]), x.ends[number]-start)
}

// expect sets room aside for about so many strings of about that length.
func (x *index) expect(count, length int) {
	if x.len() == 0 && count > 0 && length < 64 {
		x.ends, x.text = make([]uint32, 0, count), make([]byte, 0, count*(length+3))
	}
}

// find returns the number of a string, which it copies and adds if it is new.
func (x *index) find(s string) int {
	count := x.len()
	if count == 0 {
		return x.add(s)
	}
	if x.last+1 < count && x.at(x.last+1) == s {
		x.last++
		return x.last
	}
	if x.at(x.last) == s {
		return x.last
	}
	if !x.unsorted {
		// Shorter first, so that q9 comes before q10.
		if top := x.at(count - 1); len(top) < len(s) || len(top) == len(s) && top < s {
			return x.add(s)
		}
		if x.at(0) == s {
			x.last = 0
			return 0
		}
		x.unsorted, x.seed, x.slots = true, maphash.MakeSeed(), make([]uint64, 8)
		x.makeRoom()
		for number := range count {
			x.place(x.hash(x.at(number)) | uint64(number+1))
		}
	}
	hash, mask := x.hash(s), len(x.slots)-1
	for i := int(hash>>32) & mask; x.slots[i] != 0; i = (i + 1) & mask {
		if number := int(uint32(x.slots[i])) - 1; x.slots[i]>>32 == hash>>32 && x.at(number) == s {
			x.last = number
			return number
		}
	}
	x.makeRoom()
	x.place(hash | uint64(count+1))
	return x.add(s)
}

func (x *index) add(s string) int {
	x.text = append(roomy(x.text, len(s)), s...)
	x.last, x.ends = len(x.ends), append(roomy(x.ends, 1), uint32(len(x.text)))
	return x.last
}

// roomy makes room for more elements by doubling, where append would copy five times as much.
func roomy[T any](s []T, more int) []T {
	if len(s)+more > cap(s) {
		return slices.Grow(s, max(more, len(s)))
	}
	return s
}

func (x *index) hash(s string) uint64 { return maphash.String(x.seed, s) >> 32 << 32 }

func (x *index) place(slot uint64) {
	mask := len(x.slots) - 1
	i := int(slot>>32) & mask
	for x.slots[i] != 0 {
		i = (i + 1) & mask
	}
	x.slots[i] = slot
}

// makeRoom keeps a third of the slots empty.
func (x *index) makeRoom() {
	size := len(x.slots)
	for 3*max(x.len()+1, cap(x.ends)) > 2*size {
		size *= 2
	}
	if old := x.slots; size > len(old) {
		x.slots = make([]uint64, size)
		for _, slot := range old {
			if slot != 0 {
				x.place(slot)
			}
		}
	}
}
