// Package memory keeps large jobs within a budget, and within a cap on address space
// (ulimit -v), past which the runtime would end the process with a stack trace.
package memory

import (
	"errors"
	"runtime"
)

// ErrCapped refuses a job that does not fit.
var ErrCapped = errors.New("the table needs more memory than this process may take: raise the cap (ulimit -v), or take a random sample of the items")

// Small is the size up to which an allocation fits in the room that is kept spare.
const Small = 16 << 20

const spare = 96 << 20

// Fits reports whether the heap can take so many bytes, with room to spare.
func Fits(bytes int) bool {
	if canMap(bytes + spare) {
		return true
	}
	runtime.GC()
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	// What is idle lies in pieces, which serve only small requests.
	return heap.HeapIdle >= spare && (bytes <= Small || canMap(bytes))
}

// Check refuses an allocation that is neither small nor fits.
func Check(bytes int) error {
	if bytes > Small && !Fits(bytes) {
		return ErrCapped
	}
	return nil
}

// Borrow returns zeroed bytes, which must not be used after their release. Many
// are taken outside the heap, where they would linger until the collector runs.
func Borrow(bytes int) (space []byte, release func(), err error) {
	if bytes <= Small {
		return make([]byte, bytes), func() {}, nil
	}
	space, release, ok := mapSpace(bytes)
	if !ok {
		return nil, nil, ErrCapped
	}
	if !Fits(0) {
		release()
		return nil, nil, ErrCapped
	}
	return space, release, nil
}
