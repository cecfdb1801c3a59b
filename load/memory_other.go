//go:build !linux

package load

func canMap(int) bool { return true }
