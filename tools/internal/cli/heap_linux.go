package cli

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// prepareHeap has another core back the next size bytes of heap with huge pages, and asks
// for such pages up to most bytes, which only a run with many passes touches. Page faults are
// otherwise a quarter of a run. Go has no setting for this, so it takes a
// block and frees it, and the heap uses those addresses next. No advice changes any
// data, and a kernel may refuse it.
//
// It works from the far end, a page at a time, so the program seldom waits for it: where
// a virtual machine has lent its free memory to the host, a huge page takes milliseconds.
func prepareHeap(size, most int) {
	start := uintptr(unsafe.Pointer(&make([]byte, most)[0])) // no pointer, so that the block can be freed
	runtime.GC()
	go func() {
		end := (start + uintptr(size)) &^ (hugePage - 1)
		for page := end - hugePage; page >= start; page -= hugePage {
			unix.Syscall(unix.SYS_MADVISE, page, hugePage, unix.MADV_HUGEPAGE)
			unix.Syscall(unix.SYS_MADVISE, page, hugePage, unix.MADV_POPULATE_WRITE)
		}
		unix.Syscall(unix.SYS_MADVISE, end, start+uintptr(most)-end, unix.MADV_HUGEPAGE)
	}()
}
