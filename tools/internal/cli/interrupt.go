package cli

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// temporaries is global because signals are.
var temporaries = temporaryFiles{names: map[string]bool{}}

// temporaryFiles are those that [Write] has not yet renamed. While there are any, a signal
// that would end the process removes them first.
type temporaryFiles struct {
	sync.Mutex
	names   map[string]bool
	signals chan os.Signal
}

// create is like the function of that name, and remembers a temporary file until remove is called.
func (t *temporaryFiles) create(name string) (f *os.File, target string, err error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return create(name) // opening a pipe may wait, and makes no temporary file
	}
	t.Lock()
	defer t.Unlock()
	if len(t.names) == 0 {
		t.listen()
	}
	if f, target, err = create(name); err == nil && target != "" {
		t.names[f.Name()] = true
	}
	t.stopIfIdle()
	return f, target, err
}

func (t *temporaryFiles) remove(name string) {
	t.Lock()
	defer t.Unlock()
	os.Remove(name)
	delete(t.names, name)
	t.stopIfIdle()
}

func (t *temporaryFiles) listen() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	t.signals = signals
	go func() {
		s, received := <-signals
		if !received {
			return
		}
		t.Lock()
		defer t.Unlock()
		for name := range t.names {
			os.Remove(name)
		}
		// Dying of the signal tells a shell to stop its script too. Windows cannot send one.
		signal.Stop(signals)
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
			os.Exit(1)
		}
	}()
}

func (t *temporaryFiles) stopIfIdle() {
	if len(t.names) == 0 {
		signal.Stop(t.signals)
		close(t.signals)
	}
}
