// Package lit runs test files that carry their own commands in RUN lines, as LLVM's lit does.
//
// Commands run in a shell that is part of the process, with pipefail set.
// FileCheck, not and split-file are built in, [Tools] are called as functions,
// and anything else is looked up on PATH. A test never changes the working
// directory or the environment of the process, so tests may run at once.
package lit

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shardwright/shardwright/lit/internal/text"
)

// A Tool is a program as a function: args omit its name, and the result is its
// exit status. It must be safe to call from several goroutines.
type Tool = func(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int

// Tools maps the command names of RUN lines to functions.
type Tools map[string]Tool

// A Runner runs test files. The zero value has only the built-in commands and PATH.
type Runner struct {
	Tools    Tools
	Aliases  map[string]string // other names for commands, such as sdy_opt for sdy-opt
	Path     []string          // folders searched for programs before PATH
	Features []string          // the names that are true in REQUIRES, UNSUPPORTED and XFAIL
}

// Status is the outcome of a test.
type Status string

// The outcomes, spelled as lit prints them.
const (
	Pass        Status = "PASS"
	Fail        Status = "FAIL"
	XFail       Status = "XFAIL"       // failed, as its XFAIL line expects
	XPass       Status = "XPASS"       // passed in spite of its XFAIL line
	Unsupported Status = "UNSUPPORTED" // not run, because of REQUIRES or UNSUPPORTED
	Unresolved  Status = "UNRESOLVED"  // malformed, interrupted or crashed; XFAIL does not excuse it
)

// OK reports whether the outcome leaves a suite passing.
func (s Status) OK() bool { return s == Pass || s == XFail || s == Unsupported }

// Result is what running one file gave.
type Result struct {
	Status   Status
	Log      string   // the commands, their output, and why the test stopped
	Warnings []string // lines that look like mistyped FileCheck directives
}

// Run runs the RUN lines of the file at path, and stops at the first that fails.
func (r Runner) Run(ctx context.Context, path string) Result {
	result, err := r.run(ctx, path)
	if err != nil {
		result.Status = Unresolved
		result.Log += err.Error() + "\n"
	}
	return result
}

func (r Runner) run(ctx context.Context, path string) (Result, error) {
	content, err := text.ReadFile(path)
	if err != nil {
		return Result{}, err
	}
	script, err := parseScript(path, content, r.Features)
	if err != nil {
		return Result{}, err
	}
	if script.skip != "" {
		return Result{Status: Unsupported, Log: script.skip + "\n"}, nil
	}
	scratch, err := os.MkdirTemp("", "lit")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(scratch)
	sh, err := newShell(r, path, scratch)
	if err != nil {
		return Result{}, err
	}
	passed, err := sh.run(ctx, script.commands)
	result := sh.result()
	switch {
	case passed && script.xfail:
		result.Status = XPass
		result.Log += path + ": the test passes; remove its XFAIL line\n"
	case passed:
		result.Status = Pass
	case script.xfail:
		result.Status = XFail
	default:
		result.Status = Fail
	}
	return result, err
}

// Find lists the tests at path: the file itself, or the .mlir and .test files
// below a folder, outside folders named Inputs. Finding none is an error.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	var files []string
	// The separator makes the walk enter a root that is a symbolic link.
	err = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "Inputs":
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".mlir", ".test"}, filepath.Ext(file)):
			files = append(files, file)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .mlir or .test file", path)
	}
	return files, err
}

// Test runs each file that [Find] lists at path as a parallel subtest of t.
func Test(t *testing.T, path string, tools Tools) {
	t.Helper()
	Runner{Tools: tools}.Test(t, path)
}

// Test runs each file that [Find] lists at path as a parallel subtest of t.
// A warning fails its test, since a mistyped directive checks nothing.
func (r Runner) Test(t *testing.T, path string) {
	t.Helper()
	files, err := Find(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		name := strings.TrimPrefix(file, filepath.Clean(path)+string(filepath.Separator))
		t.Run(filepath.ToSlash(name), func(t *testing.T) {
			t.Parallel()
			result := r.Run(t.Context(), file)
			for _, warning := range result.Warnings {
				t.Error(warning)
			}
			if result.Status == Unsupported {
				t.Skip(result.Log)
			}
			if !result.Status.OK() {
				t.Errorf("%s\n%s", result.Status, result.Log)
			}
		})
	}
}
