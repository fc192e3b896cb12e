package lit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/shardwright/shardwright/lit/filecheck"
)

// A shell runs the commands of one test.
type shell struct {
	runner Runner
	path   string // of the test, as given
	dir    string // the working directory of the process
	subst  substitutions

	mu       sync.Mutex // the commands of a pipeline run at once
	log      strings.Builder
	warnings []string
	fault    error // makes the test unresolved, whatever the exit status
}

func newShell(r Runner, path, scratch string) (*shell, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	file, err := filepath.Abs(path)
	return &shell{runner: r, path: path, dir: dir, subst: newSubstitutions(file, scratch)}, err
}

// Write appends to the log.
func (s *shell) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *shell) warn(d *filecheck.Diagnostic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if warning := d.Error(); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// abort records a fault that neither not, || nor XFAIL may turn into success.
func (s *shell) abort(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = cmp.Or(s.fault, err)
	return interp.ExitStatus(127)
}

func (s *shell) aborted() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fault
}

func (s *shell) result() Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Result{Log: s.log.String(), Warnings: s.warnings}
}

func (s *shell) run(ctx context.Context, commands []command) (passed bool, err error) {
	search := strings.Join(append(slices.Clone(s.runner.Path), os.Getenv("PATH")), string(os.PathListSeparator))
	sh, err := interp.New(
		interp.StdIO(nil, s, s),
		interp.Dir(s.dir),
		interp.Env(expand.ListEnviron(append(os.Environ(), "PATH="+search)...)),
		interp.Params("-u", "-o", "pipefail"),
		interp.ExecHandlers(func(external interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, args []string) error { return s.exec(ctx, args, external) }
		}),
	)
	if err != nil {
		return false, err
	}
	for _, c := range commands {
		where := fmt.Sprintf("%s:%d", s.path, c.line)
		fmt.Fprintf(s, "%s: RUN: %s\n", where, s.subst.inText(c.text))
		program, err := syntax.NewParser().Parse(strings.NewReader(c.text), "")
		if err != nil {
			return false, fmt.Errorf("%s: error: the RUN line is not a shell command (%w); quote arguments that hold parentheses", where, err)
		}
		s.subst.apply(program)
		err = sh.Run(ctx, program)
		if fault := cmp.Or(context.Cause(ctx), s.aborted()); fault != nil {
			return false, fmt.Errorf("%s: error: %w", where, fault)
		}
		if err != nil {
			fmt.Fprintf(s, "%s: error: the command failed: %v\n", where, err)
			return false, nil
		}
	}
	return true, nil
}

// exec runs one command that is not the shell's own.
func (s *shell) exec(ctx context.Context, args []string, external interp.ExecHandlerFunc) error {
	hc := interp.HandlerCtx(ctx)
	name := cmp.Or(s.runner.Aliases[args[0]], args[0])
	tool, injected := s.runner.Tools[name]
	switch {
	case injected && hc.Dir != s.dir:
		return s.abort(fmt.Errorf("%s runs in this process and cannot follow cd; drop the cd and name files with %%t or %%S", name))
	case injected:
	case name == "FileCheck" || name == "filecheck":
		tool = filecheck.Command{Dir: hc.Dir, Warn: s.warn}.Run
	case name == "split-file":
		tool = splitFileTool(hc.Dir)
	case name == "not":
		return s.not(ctx, args[1:], external)
	default:
		if _, err := interp.LookPathDir(hc.Dir, hc.Env, name); err != nil {
			return s.abort(fmt.Errorf("%s is neither a tool of this test suite nor a program on PATH", name))
		}
		return external(ctx, append([]string{name}, args[1:]...))
	}
	return s.call(ctx, name, tool, args[1:])
}

func (s *shell) call(ctx context.Context, name string, tool Tool, args []string) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = s.abort(fmt.Errorf("%s panicked: %v\n%s", name, p, debug.Stack()))
		}
	}()
	hc := interp.HandlerCtx(ctx)
	var stdin io.Reader = strings.NewReader("")
	if hc.Stdin != nil {
		stdin = hc.Stdin
	}
	if status := tool(ctx, args, stdin, outlive(hc.Stdout), outlive(hc.Stderr)); status != 0 {
		return interp.ExitStatus(max(1, uint8(status)))
	}
	return nil
}

// outlive lets a tool write on after the reader of its pipe has quit, as grep -q
// and head do. Otherwise which of the two ends first would decide the test.
func outlive(w io.Writer) io.Writer {
	if f, ok := w.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			return pipeWriter{f}
		}
	}
	return w
}

type pipeWriter struct{ f *os.File }

func (w pipeWriter) Write(p []byte) (int, error) {
	_, _ = w.f.Write(p) // a pipe fails only for want of a reader
	return len(p), nil
}

// not inverts an exit status. Death by a signal stays a failure.
func (s *shell) not(ctx context.Context, args []string, external interp.ExecHandlerFunc) error {
	if len(args) == 0 {
		return s.abort(errors.New("not needs a command to run"))
	}
	err := s.exec(ctx, args, external)
	if err == nil {
		fmt.Fprintf(s, "not: %s succeeded, but was expected to fail\n", args[0])
		return interp.ExitStatus(1)
	}
	if status, ok := errors.AsType[interp.ExitStatus](err); ok && status < 126 {
		return nil
	}
	return err
}
