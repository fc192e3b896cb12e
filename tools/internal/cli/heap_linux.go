package cli

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prepareHeap has the kernel back the next size bytes of heap with huge pages, and
// fault in the first soon bytes on another core. Page faults are otherwise a
// quarter of a run. Go has no setting for this, so it advises a block that it
// then frees: the advice stays with the addresses, which the heap uses next.
// Neither advice changes any data, and a kernel may refuse both.
func prepareHeap(size, soon int) {
	block := make([]byte, size)
	if unix.Madvise(block, unix.MADV_HUGEPAGE) != nil {
		return
	}
	start := uintptr(unsafe.Pointer(&block[0])) // no pointer, so that the block can be freed
	runtime.GC()
	go unix.Syscall(unix.SYS_MADVISE, start, uintptr(soon), unix.MADV_POPULATE_WRITE)
}
