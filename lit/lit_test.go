package lit_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/lit"
)

func upper(_ context.Context, _ []string, stdin io.Reader, stdout, _ io.Writer) int {
	data, err := io.ReadAll(stdin)
	if err == nil {
		_, err = stdout.Write(bytes.ToUpper(data))
	}
	if err != nil {
		return 1
	}
	return 0
}

func Example() {
	runner := lit.Runner{Tools: lit.Tools{"upper": upper}}
	fmt.Println(runner.Run(context.Background(), "testdata/pipes.mlir").Status)
	// Output: PASS
}

func TestFolder(t *testing.T) { lit.Test(t, "testdata", lit.Tools{"upper": upper}) }

var runner = lit.Runner{
	Features: []string{"x86-64"},
	Aliases:  map[string]string{"no": "fail"},
	Tools: lit.Tools{
		"upper": upper,
		"fail":  func(context.Context, []string, io.Reader, io.Writer, io.Writer) int { return 1 },
		"crash": func(context.Context, []string, io.Reader, io.Writer, io.Writer) int { panic("boom") },
		"args": func(_ context.Context, args []string, _ io.Reader, _, stderr io.Writer) int {
			fmt.Fprintf(stderr, "<%s>", strings.Join(args, "><"))
			return 0
		},
	},
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		file   string
		status lit.Status
		log    string
	}{
		{"RUN: upper", lit.Pass, ""},
		{"DEFINE: %{x} = a\nDEFINE: %{say} = args \\\nDEFINE: %{x} %%{x}\nRUN: %{say}\nREDEFINE: %{x} = b%(line-1)\nRUN: %{say} c", lit.Pass, "<b4><%{x}><c>"},
		{"DEFINE: %{x} = a\nDEFINE: %{x} = b\nRUN: true", lit.Unresolved, "a.test:2: error: %{x} is defined already"},
		{"REDEFINE: %{x} = a\nRUN: true", lit.Unresolved, "not defined yet"},
		{"DEFINE: x = a\nRUN: true", lit.Unresolved, "expected DEFINE: %{name} = VALUE"},
		{"RUN: args %if x86-64 %{ a %if arm %{ b %} %else %{ c %} %} %else %{ d %} e", lit.Pass, "<a><c><e>"},
		{"RUN: %if arm || !x86-64 %{ fail %}", lit.Pass, ""},
		{"RUN: args %if arm %{ a", lit.Unresolved, "never closed"},
		{"RUN: true\nRUN: fail\nRUN: crash", lit.Fail, "a.test:2: error: the command failed"},
		{"RUN: fail | upper", lit.Fail, ""},
		{"RUN: not no", lit.Pass, ""},
		{"RUN: not upper", lit.Fail, "expected to fail"},
		{"RUN: not not fail", lit.Fail, ""},
		{"RUN: not crash | upper\nXFAIL: *", lit.Unresolved, "crash panicked: boom"},
		{"RUN: not no-such-program", lit.Unresolved, "neither a tool"},
		{"RUN: args a 2>&1 | FileCheck %s\nCHECK: <{{a}}>", lit.Pass, ""},
		{`RUN: args {a,b} 100%% %arg0 'a b' a\{`, lit.Pass, "<{a,b}><100%><%arg0><a b><a{>"},
		{"RUN: args $LIT_UNSET_NAME", lit.Fail, "LIT_UNSET_NAME"},
		{"RUN: args f(x)", lit.Unresolved, "quote arguments"},
		{"RUN: cd %T && upper", lit.Unresolved, "cannot follow cd"},
		{"\ufeffRUN: args a \\\r\nRUN: b\r\n", lit.Pass, "<a><b>"},
		{"RUN: args \\", lit.Unresolved, "no RUN: line continues"},
		{"DRY-RUN: fail", lit.Unresolved, "no RUN line"},
		{"XFAIL: *\nRUN: fail", lit.XFail, ""},
		{"XFAIL: arm, x86-64\nRUN: true", lit.XPass, "remove its XFAIL"},
		{"XFAIL: arm\nRUN: fail", lit.Fail, ""},
		{"REQUIRES: x86-64, arm\nRUN: fail", lit.Unsupported, "REQUIRES: arm"},
		{"REQUIRES: (x86-64 || arm) && !gpu\nRUN: true", lit.Pass, ""},
		{"UNSUPPORTED: x86-64\nRUN: fail", lit.Unsupported, ""},
		{"REQUIRES: a b\nRUN: true", lit.Unresolved, "not feature names"},
		{"RUN: split-file %s %t\n//--- ../a\n", lit.Fail, "inside the output folder"},
		{"RUN: split-file %s %t\n//--- a\n//--- a\n", lit.Fail, ":3: an earlier part"},
	} {
		result := runner.Run(t.Context(), write(t, "a.test", c.file))
		require.Equal(t, c.status, result.Status, "%s\n%s", c.file, result.Log)
		require.Contains(t, result.Log, c.log)
	}
}

// The text is more than a pipe holds, so the reader is sure to quit before the writer is done.
func TestReaderMayQuitEarly(t *testing.T) {
	flood := func(_ context.Context, args []string, _ io.Reader, stdout, stderr io.Writer) int {
		w := map[string]io.Writer{"out": stdout, "err": stderr}[args[0]]
		if _, err := w.Write(bytes.Repeat([]byte("line\n"), 1<<20)); err != nil {
			return 1
		}
		return 0
	}
	runner := lit.Runner{Tools: lit.Tools{"flood": flood}}
	for _, command := range []string{"flood out | read first", "flood err 2>&1 | true"} {
		result := runner.Run(t.Context(), write(t, "a.test", "RUN: "+command))
		require.Equal(t, lit.Pass, result.Status, result.Log)
	}
	result := runner.Run(t.Context(), write(t, "a.test", "RUN: flood out | false"))
	require.Equal(t, lit.Fail, result.Status, result.Log)
}

func TestPathStaysText(t *testing.T) {
	path := write(t, "it's $a; (b) %t.test", `RUN: args %s "%s" '%s' x=%s`)
	result := runner.Run(t.Context(), path)
	require.Contains(t, result.Log, fmt.Sprintf("<%s><%[1]s><%[1]s><x=%[1]s>", path))
}

func TestWarnings(t *testing.T) {
	result := runner.Run(t.Context(), write(t, "a.test", "RUN: echo a | FileCheck %s\nCHECK: a\nCHECK-NXT: b"))
	require.Len(t, result.Warnings, 1)
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, lit.Unresolved, runner.Run(ctx, write(t, "a.test", "XFAIL: *\nRUN: true")).Status)
}

func TestFindNothing(t *testing.T) {
	_, err := lit.Find(t.TempDir())
	require.ErrorContains(t, err, "holds no .mlir")
}
