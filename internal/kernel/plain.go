package kernel

import (
	"math/bits"
	"unsafe"
)

var plain = Kernel{
	Name: "plain", Add: addPlain, Invert: invertPlain, Sum: sumPlain, Lower: lowerPlain,
	transpose: transposePlain, decode: decodePlain, strike: strikePlain, fill: fillPlain,
}

func fullAdd(a, b, c uint64) (sum, carry uint64) { return a ^ b ^ c, a&b | (a^b)&c }

// addPlain takes the planes eight at a time through a carry-save tree, as in
// Harley and Seal's population count.
func addPlain(counter []Plane, tile *Plane, offsets []Offset) {
	for w := range len(Plane{}) {
		word := func(offset Offset) uint64 {
			return *(*uint64)(unsafe.Add(unsafe.Pointer(&tile[w]), 8*uintptr(offset)))
		}
		ripple := func(digit int, carry uint64) {
			for i := digit; i < len(counter); i++ {
				counter[i][w], carry = counter[i][w]^carry, counter[i][w]&carry
			}
		}
		rest := offsets
		if len(rest) >= 8 {
			ones, twos, fours := counter[0][w], counter[1][w], counter[2][w]
			for ; len(rest) >= 8; rest = rest[8:] {
				var a, b, left, right uint64
				ones, a = fullAdd(word(rest[0]), word(rest[1]), ones)
				ones, b = fullAdd(word(rest[2]), word(rest[3]), ones)
				twos, left = fullAdd(a, b, twos)
				ones, a = fullAdd(word(rest[4]), word(rest[5]), ones)
				ones, b = fullAdd(word(rest[6]), word(rest[7]), ones)
				twos, right = fullAdd(a, b, twos)
				fours, a = fullAdd(left, right, fours)
				ripple(3, a)
			}
			counter[0][w], counter[1][w], counter[2][w] = ones, twos, fours
		}
		for _, offset := range rest {
			ripple(0, word(offset))
		}
	}
}

func invertPlain(planes []Plane, lanes *Plane) {
	for i := range planes {
		for w := range planes[i] {
			planes[i][w] ^= lanes[w]
		}
	}
}

func sumPlain(counters []Plane, first *Plane, width int, carryIn uint64) {
	others := unsafe.Slice(first, len(counters))
	for start := 0; start < len(counters); start += width {
		carry := Plane{carryIn, carryIn, carryIn, carryIn}
		for i := start; i < start+width; i++ {
			for w := range carry {
				counters[i][w], carry[w] = fullAdd(counters[i][w], others[i][w], carry[w])
			}
		}
	}
}

func lowerPlain(least []Plane, first *Plane, outcome *Comparison) {
	counter := unsafe.Slice(first, len(least))
	for w := range len(Plane{}) {
		var less, differs uint64
		for i := range least {
			differ := least[i][w] ^ counter[i][w]
			less ^= (less ^ least[i][w]) & differ
			differs |= differ
		}
		for i := range least {
			least[i][w] ^= (least[i][w] ^ counter[i][w]) & less
		}
		outcome.Less[w], outcome.Differs[w] = less, differs
	}
}

// transposePlain transposes eight 32 x 32 bit matrices, by swapping ever
// smaller corners.
func transposePlain(planes *Counts) {
	mask := uint64(0x0000ffff0000ffff)
	for half := 16; half > 0; half >>= 1 {
		for row := 0; row < len(planes); row = (row + half + 1) &^ half {
			upper, lower := &planes[row], &planes[row+half]
			for w := range upper {
				swapped := (upper[w]>>half ^ lower[w]) & mask
				upper[w] ^= swapped << half
				lower[w] ^= swapped
			}
		}
		mask ^= mask << (half >> 1)
	}
}

func decodePlain(table []Plane, counter *Plane) {
	for digit, set := range unsafe.Slice(counter, bits.Len(uint(len(table)-1))) {
		for i := range 1 << digit {
			table[i], table[i+1<<digit] = table[i].Without(set), table[i].And(set)
		}
	}
}

func strikePlain(planes []Plane, firstRow *Plane, columns *[8]Plane, struck *Plane) {
	rows := unsafe.Slice(firstRow, (len(planes)+7)/8)
	for w := range struck {
		var changed uint64
		for i := range planes {
			hit := planes[i][w] & rows[i/8][w] & columns[i%8][w]
			planes[i][w] ^= hit
			changed |= hit
		}
		struck[w] = changed
	}
}

// A generator is eight streams of xoshiro256++ (Blackman and Vigna, 2021): one
// for each word of the even planes, and of the odd ones.
type generator [2][4]Plane

type fillMasks struct{ keep, set uint64 }

func fillPlain(planes []Plane, state *generator, masks *fillMasks) {
	for parity := range state {
		s := &state[parity]
		for w := range len(Plane{}) {
			s0, s1, s2, s3 := s[0][w], s[1][w], s[2][w], s[3][w]
			for i := parity; i < len(planes); i += 2 {
				r := bits.RotateLeft64(s0+s3, 23) + s0
				s0, s1, s2, s3 = s0^s3^s1, s1^s2^s0, s2^s0^s1<<17, bits.RotateLeft64(s3^s1, 45)
				planes[i][w] = planes[i][w]&(r|masks.keep) | r&masks.set
			}
			s[0][w], s[1][w], s[2][w], s[3][w] = s0, s1, s2, s3
		}
	}
}
