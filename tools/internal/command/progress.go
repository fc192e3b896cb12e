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

// showProgress shows on a terminal what a check is at.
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
	return keepLine(w, func() string {
		text := fmt.Sprintf("%s%d ops run", stage.Load(), count.Load())
		if op, ok := current.Load().(ir.Op); ok {
			text += fmt.Sprintf(", now %s at line %d", op.Name(), op.Module().Position(op.Loc()).Line)
		}
		return text
	})
}

// keepLine keeps a line on a terminal up to date once a run has taken a second. stop erases it.
func keepLine(w io.Writer, status func() string) (stop func()) {
	if !isTerminal(w) {
		return func() {}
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
			fmt.Fprintf(w, "%s%.0fs: %s", eraseLine, time.Since(start).Seconds(), status())
		}
	})
	return func() {
		close(done)
		ticking.Wait()
	}
}
