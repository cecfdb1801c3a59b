package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
)

// init makes the most of a cap on address space (ulimit -v), if there is one.
func init() {
	var space syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil || space.Cur >= 1<<46 {
		return
	}
	shedThreadReserves()
	// The collector lets the heap double between its runs, unless it knows of the cap.
	var pages int64
	if status, err := os.ReadFile("/proc/self/statm"); err == nil && os.Getenv("GOMEMLIMIT") == "" {
		if _, err := fmt.Sscan(string(status), &pages); err == nil {
			debug.SetMemoryLimit(max(64<<20, (int64(space.Cur)-pages*int64(os.Getpagesize()))*7/8))
		}
	}
}

// shedThreadReserves restarts a build with cgo, which is Go's default as soon as
// a library imports net. Its threads come from the C library, which reserves
// 64 MB for malloc and 8 MB of stack for each. Go uses neither, and both sizes
// are fixed before any Go code runs.
func shedThreadReserves() {
	const arenas, stackSize = "MALLOC_ARENA_MAX", 1 << 20
	build, ok := debug.ReadBuildInfo()
	if !ok || !slices.Contains(build.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		return
	}
	self, err := os.Executable()
	if _, set := os.LookupEnv(arenas); set || err != nil {
		return
	}
	// Where a step fails, the command runs as it would have.
	var stack syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_STACK, &stack) == nil {
		stack.Cur = min(stack.Cur, stackSize)
		_ = syscall.Setrlimit(syscall.RLIMIT_STACK, &stack)
	}
	_ = syscall.Exec(self, os.Args, append(os.Environ(), arenas+"=1"))
}
