package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	firstHeap  = 96 << 20 // most runs end before they have allocated this much
	largeInput = 1 << 20  // below this, preparing the heap costs more than it saves
)

// TuneHeap sets up the process for one short run: it puts off the first
// collection, and prepares memory if one of args names a large file. Later
// collections keep the usual pace. Setting GOGC turns it off.
func TuneHeap(args []string) {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(100 * firstHeap / (4 << 20)) // the least goal is 4 MB for each 100 percent
	for _, arg := range args {
		if info, err := os.Stat(arg); err == nil && info.Size() >= largeInput {
			prepareHeap(int(min(6*info.Size(), firstHeap-16<<20)))
			break
		}
	}
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
