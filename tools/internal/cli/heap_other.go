//go:build !linux

package cli

func prepareHeap(size int) {}
