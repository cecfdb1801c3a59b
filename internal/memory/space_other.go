//go:build !linux

package memory

func canMap(int) bool { return true }

func mapSpace(bytes int) (space []byte, release func(), ok bool) {
	return make([]byte, bytes), func() {}, true
}
