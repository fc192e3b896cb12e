package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
)

const (
	slack        = 96 << 20  // the garbage that may gather between collections, until that is a small share of the heap
	firstHeap    = 112 << 20 // most runs end before they have allocated this much
	preparedHeap = firstHeap - 8<<20
	tinyInput    = 4 << 10 // below this, preparing the heap costs more than it saves
)

// TuneHeap sets up the process for one short run: it puts off the first
// collection, and prepares memory unless the input that args name is tiny. Later
// collections keep the usual pace, or a faster one in a large heap. Setting GOGC turns it off.
//
// Only the first call counts. The sooner it comes, the more of its work is done beside the program's own start.
func TuneHeap(args []string) { tuned.Do(func() { tuneHeap(args) }) }

var tuned sync.Once

func tuneHeap(args []string) {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(100 * firstHeap / (4 << 20)) // the least goal is 4 MB for each 100 percent
	for i, arg := range args {
		if i > 0 && (args[i-1] == "-o" || args[i-1] == "--output") {
			continue
		}
		if size := textSize(arg); size >= tinyInput {
			prepareHeap(int(min(6*size+2<<20, preparedHeap)), int(min(24*size+32<<20, preparedHeap)))
			break
		}
	}
	runtime.AddCleanup(new(*int), setPace, usual)
}

// setPace runs after each collection. A large heap is tensors or pages of the IR, which
// hold no pointers. Collecting it often costs next to nothing, and keeps it from doubling.
func setPace(usual int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(min(usual, max(15, int(100*slack/(live[0].Value.Uint64()+1)))))
	runtime.AddCleanup(new(*int), setPace, usual)
}

// textSize is about how long the program in the named file is as text, and 0 if there is no such file.
func textSize(name string) int64 {
	const binaryFactor = 4
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	f, err := os.Open(name)
	if err != nil {
		return 0
	}
	defer f.Close()
	var start [64]byte
	if n, _ := f.Read(start[:]); slices.Contains(start[:n], 0) { // each binary form has a NUL this early
		return binaryFactor * info.Size()
	}
	return info.Size()
}
