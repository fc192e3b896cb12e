//go:build !linux

package cli

func prepareHeap(size, most int) {}
