package load

import "syscall"

// canMap reports whether so much address space is still free.
func canMap(bytes int) bool {
	space, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(space) == nil
}
