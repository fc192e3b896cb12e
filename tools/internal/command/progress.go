package command

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// showProgress keeps a line on a terminal up to date once a run has taken a second. stop erases it.
func showProgress(w io.Writer, opts *spmd.CheckOptions) (stop func()) {
	if !isTerminal(w) {
		return func() {}
	}
	var count atomic.Int64
	var current atomic.Value // an ir.Op
	var stage atomic.Value   // a string
	stage.Store("")
	opts.Progress = func(text string) { stage.Store(text + ", ") }
	opts.Run.Trace = func(device int64, op ir.Op) {
		if count.Add(1); device == 0 {
			current.Store(op)
		}
	}
	const eraseLine = "\r\x1b[K"
	start, done := time.Now(), make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for wait, erase := time.Second, ""; ; wait, erase = time.Second/4, eraseLine {
			select {
			case <-done:
				fmt.Fprint(w, erase)
				return
			case <-time.After(wait):
			}
			fmt.Fprintf(w, "%s%.0fs: %s%d ops run", eraseLine, time.Since(start).Seconds(), stage.Load(), count.Load())
			if op, ok := current.Load().(ir.Op); ok {
				fmt.Fprintf(w, ", now %s at line %d", op.Name(), op.Module().Position(op.Loc()).Line)
			}
		}
	})
	return func() {
		close(done)
		ticking.Wait()
	}
}
