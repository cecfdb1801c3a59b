package kernel

import "math/rand/v2"

// A Source makes the random choices of one block. They depend on the seed and
// the block's number alone, whatever the thread or the kernel.
type Source struct {
	state  generator
	buffer [bufferPlanes]Plane
	counts Counts
	tally  [31]Plane
	kernel *Kernel
	used   uint // 32-bit halves of the buffer's words
}

const (
	bufferPlanes = 64
	bufferHalves = bufferPlanes * Lanes / 32
)

// NewSource returns a source that must be seeded before use.
func (k *Kernel) NewSource() *Source { return &Source{kernel: k} }

// Seed starts the stream of a block.
func (s *Source) Seed(seed, block uint64) {
	const golden = 0x9e3779b97f4a7c15 // spreads small numbers over the word
	seeder := rand.NewPCG(seed*golden+1, block*golden)
	for parity := range s.state {
		for i := range s.state[parity] {
			s.state[parity][i] = Plane{seeder.Uint64(), seeder.Uint64(), seeder.Uint64(), seeder.Uint64()}
		}
	}
	s.used = bufferHalves
}

var (
	fillFresh = fillMasks{set: 1<<64 - 1}
	fillAnd   = fillMasks{}
	fillOr    = fillMasks{keep: 1<<64 - 1, set: 1<<64 - 1}
)

// Fill sets the planes to fair random bits.
func (s *Source) Fill(planes []Plane) { s.kernel.fill(planes, &s.state, &fillFresh) }

func (s *Source) half(i uint) uint32 {
	return uint32(s.buffer[i>>3%bufferPlanes][i>>1&3] >> (i << 5 & 32))
}

// Below returns an exactly uniform integer from 0 to n-1 (Lemire, 2019).
func (s *Source) Below(n uint32) uint32 {
	for {
		if s.used == bufferHalves {
			s.Fill(s.buffer[:])
			s.used = 0
		}
		product := uint64(s.half(s.used)) * uint64(n)
		s.used++
		if low := uint32(product); low >= n || low >= -n%n {
			return uint32(product >> 32)
		}
	}
}
