package memory

import "syscall"

// canMap reports whether so much address space is still free.
func canMap(bytes int) bool {
	space, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(space) == nil
}

func mapSpace(bytes int) (space []byte, release func(), ok bool) {
	space, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	_ = syscall.Madvise(space, syscall.MADV_HUGEPAGE) // only a hint
	return space, func() { _ = syscall.Munmap(space) }, err == nil
}
