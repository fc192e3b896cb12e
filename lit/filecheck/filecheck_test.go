package filecheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func Example_diagnostic() {
	checks, err := parseChecks(namedText{Name: "sum.mlir", Text: `
// CHECK: %[[SUM:.*]] = add
// CHECK-NEXT: return %[[SUM]]`}, options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(checks.Match(context.Background(), namedText{Name: "out", Text: "%0 = add\nreturn %1\n"}))
	// Output:
	// sum.mlir:3:16: error: CHECK-NEXT: no match in the input; SUM is "0"
	// // CHECK-NEXT: return %[[SUM]]
	//                ^
	// out:1:9: note: the search began here
	// %0 = add
	//         ^
	// out:2:9: note: the nearest miss is here
	// return %1
	//         ^
}

func run(t *testing.T, checks, input, flags string) (status int, stderr string) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "c"), []byte(checks), 0o666))
	var out strings.Builder
	args := append([]string{"c"}, strings.Fields(flags)...)
	return Command{Dir: dir}.Run(t.Context(), args, strings.NewReader(input), &out, &out), out.String()
}

// Each row has an input that matches and one that does not.
var semantics = []struct{ name, checks, good, bad, flags string }{
	{"order", "CHECK: a\nCHECK: b", "a b", "b a", ""},
	{"blanks", "CHECK: a \t b", "a    b", "ab", ""},
	{"strict blanks", "CHECK: a  b", "a  b", "a b", "--strict-whitespace"},
	{"next", "CHECK: a\nCHECK-NEXT: b", "a\nb", "a\n\nb", ""},
	{"next takes the first match", "CHECK: a\nCHECK-NEXT: b", "a\nb", "a b\nb", ""},
	{"same", "CHECK: a\nCHECK-SAME: b", "a b", "a\nb", ""},
	{"empty", "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\n\nb", "a\n \nb", ""},
	{"not", "CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b", ""},
	{"trailing not", "CHECK: a\nCHECK-NOT: x", "x a", "a\nx", ""},
	{"not sees the next capture", "CHECK-NOT: [[X]]\nCHECK: ={{ }}[[X:.]]", "a = b", "b = b", ""},
	{"dag", "CHECK-DAG: a\nCHECK-DAG: b\nCHECK: c", "b a c", "b c a", ""},
	{"dag overlap", "CHECK-DAG: ab\nCHECK-DAG: b", "ab b", "ab", ""},
	{"dag groups", "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "a b x", "b a", ""},
	{"not between groups", "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "x a b", "a x b", ""},
	{"label", "CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "f a g", "f g a g", ""},
	{"count", "CHECK-COUNT-2: a\nCHECK-NOT: a", "a\na", "a a a", ""},
	{"count too few", "CHECK-COUNT-3: a", "aaa", "aa", ""},
	{"literal", "CHECK{LITERAL}: [[0, 1]] {{x}}", "[[0, 1]] {{x}}", "[[0, 1]] x", ""},
	{"three brackets", "CHECK: [[X:.]]=[[[X]]]", "a=[a]", "a=[b]", ""},
	{"alternation stays inside", "CHECK: a{{x|y}}b", "ayb", "ax", ""},
	{"longest alternative", "CHECK: {{a|ab}}\nCHECK-NOT: b", "ab", "abb", ""},
	{"class stops at a line end", "CHECK: a{{[^x]*}}b", "a-b", "a\nb", ""},
	{"space class crosses lines", "CHECK: a{{[[:space:]]}}b", "a\nb", "ab", ""},
	{"backslash in brackets", `CHECK: a{{[\]}}b`, `a\b`, "a]b", ""},
	{"no Perl classes", `CHECK: {{\d}}`, "d", "1", ""},
	{"anchors", "CHECK: {{^}}a{{$}}", "b\na\nc", "ba\nab", ""},
	{"variable is literal", "CHECK: <[[X:.*]]>\nCHECK: [[X]]", "<a.>\na.", "<a.>\nab", ""},
	{"redefinition", "CHECK: a[[X:.]]\nCHECK: [[X]]b[[X:.]]\nCHECK: c[[X]]", "a1 1b2 c2", "a1 1b2 c1", ""},
	{"back-reference", "CHECK: add [[X:%.*]], [[X]] :", "add %1, %2 :\nadd %3, %3 :", "add %1, %11 :", ""},
	{"back-reference backtracks", "CHECK: <[[X:a+]][[X]]>", "<aaaa>", "<aaa>", ""},
	{"number", "CHECK: r[[#N:]]\nCHECK: r[[#N+1]]", "r9 r10", "r9 r9", ""},
	{"hex", "CHECK: [[#%#.4x,A:]]\nCHECK: [[#A+16]]", "0x00f0 0x0100", "0x00f0 0x100", ""},
	{"signed", "CHECK: [[#%d,A:]]\nCHECK: =[[#mul(A,2)-(1+1)]]", "-3 =-8", "-3 =-6", ""},
	{"functions", "CHECK: [[#min(div(7,2),max(1,9))]]", "3", "9", ""},
	{"defined by an expression", "CHECK: [[#A:2+3]]\nCHECK: [[#A]]", "5 5", "5 6", ""},
	{"line", "\nCHECK: :[[@LINE+1]]:[[#@LINE]]", ":3:2", ":2:2", ""},
	{"defines", "CHECK: [[X]] [[#N+1]]", "a 3", "a 2", "-DX=a -D#N=2"},
	{"prefixes", "A: a\nA-B: b\nCHECK: c\nXA: d", "a b", "a", "-check-prefixes=A,A-B"},
	{"comments", "COM: CHECK: x\nRUN: CHECK: y\nCHECK: a", "a", "x y", ""},
	{"implicit not", "CHECK: x1", "x1", "x1 x2", "--implicit-check-not x"},
	{"full lines", "CHECK: [[X:.]] [[X]]", " a a ", "a a b", "--match-full-lines"},
	{"ignore case", "CHECK: ab", "AB", "AC", "--ignore-case"},
	{"scope", "CHECK: [[$X:.]]\nCHECK-LABEL: f\nCHECK: [[$X]]", "a f a", "a f b", "--enable-var-scope"},
	{"CRLF", "CHECK: a{{$}}\r\nCHECK-NEXT: é\r\n", "a\r\né\r\n", "a\r\n\r\né", ""},
}

func TestSemantics(t *testing.T) {
	for _, c := range semantics {
		t.Run(c.name, func(t *testing.T) {
			status, out := run(t, c.checks, c.good, c.flags)
			require.Zero(t, status, out)
			status, out = run(t, c.checks, c.bad, c.flags)
			require.Equal(t, 1, status, out)
		})
	}
}

func TestByteOrderMarks(t *testing.T) {
	status, out := run(t, "\ufeffCHECK: {{^}}é", "\xff\xfe\xe9\x00", "")
	require.Zero(t, status, out)
}

var faults = []struct {
	checks, flags string
	status        int
	want          string
}{
	{"nothing", "", 2, "no directive has the prefix CHECK"},
	{"CHECK: a", "--check-prefixes=CHECK,B", 2, "no directive has the prefix B"},
	{"CHECK: a", "--check-prefix=RUN", 2, "given twice"},
	{"CHECK: a", "--nonsense", 2, "see --help"},
	{"CHECK: a", "-DX", 2, "expected NAME=TEXT"},
	{"CHECK:", "", 2, "the pattern is empty"},
	{"CHECK-NEXT: a", "", 2, "no earlier match"},
	{"CHECK: a\nCHECK-EMPTY: a", "", 2, "takes no pattern"},
	{"CHECK-COUNT-0: a", "", 2, "positive number"},
	{"CHECK-DAG-NOT: a", "", 2, "does not combine"},
	{"CHECK_NEXT: a", "", 2, "write CHECK-NEXT"},
	{"CHECK:\t a   {{b", "", 2, "c:1:13: error: CHECK: '{{' has no"},
	{"CHECK: {{(}}", "", 2, "missing closing )"},
	{"CHECK: {{a*?}}", "", 2, "no lazy matching"},
	{"CHECK: [[0, 1]]", "", 2, "use {LITERAL}"},
	{"CHECK: [[0], [1]]", "", 2, "use {LITERAL}"},
	{"CHECK-LABEL: [[X:a]]", "", 2, "cannot use or define"},
	{"CHECK: [[#N:]] [[#N]]", "", 2, "this same directive"},
	{"CHECK: [[#N:]]\nCHECK: [[N:a]]", "", 2, "already a numeric"},
	{"CHECK: [[#%x,A:]] [[#B:]]\nCHECK: [[#A+B]]", "", 2, "different formats"},
	{"CHECK: [[#2*3]]", "", 2, "the operators are"},
	{"CHECK: [[#" + strings.Repeat("(", 5000) + "]]", "", 2, "at most 1000 operands"},
	{"CHECK: [[#div(1,0)]]", "", 1, "division by zero"},
	{"CHECK: [[#1-2]]", "", 1, "format is unsigned"},
	{"CHECK-NOT: [[X]]", "", 1, "X is not defined"},
	{"CHECK: [[X:a]]\nCHECK-LABEL: b\nCHECK: [[X]]", "--enable-var-scope", 1, "X is not defined"},
	{"CHECK-LABEL: a\nCHECK: x\nCHECK-LABEL: b\nCHECK: y", "", 1, "c:4:8: error"},
}

func TestFaults(t *testing.T) {
	for _, c := range faults {
		status, out := run(t, c.checks, "a b a", c.flags)
		require.Equal(t, c.status, status, "%s\n%s", c.checks, out)
		require.Contains(t, out, c.want)
	}
}

func TestEmptyInput(t *testing.T) {
	status, _ := run(t, "CHECK-NOT: a", "", "")
	require.Equal(t, 2, status)
	status, _ = run(t, "CHECK-NOT: a", "", "--allow-empty")
	require.Zero(t, status)
}

func TestNearMiss(t *testing.T) {
	for line, meant := range map[string]string{
		"// CHECK-NXET: a":                        "CHECK-NEXT:",
		"// CHEKC: a":                             "CHECK:",
		"x // CHECK-LABLE: a":                     "CHECK-LABEL:",
		"// check-same: a":                        "CHECK-SAME:",
		"// CHECK-NEXT %0 = add":                  "CHECK-NEXT:",
		"// CHECK %0 = add":                       "CHECK:",
		"// CHECK : a":                            "CHECK:",
		"// CHECK-COUNT: a":                       "CHECK-COUNT-n:",
		"// CHECK{LITERL}: a":                     "CHECK{LITERAL}:",
		"// CHECK lines pin the order":            "",
		"// Check: the order":                     "",
		"// CHECK-V1: a":                          "",
		"// COM: CHECK-NXET: a":                   "",
		"// RUN: -check-prefix=CHECK2\nCHECK2: a": "",
	} {
		status, out := run(t, "CHECK: a\n"+line, "a", "")
		require.Zero(t, status, out)
		if meant == "" {
			require.Empty(t, out)
		} else {
			require.Contains(t, out, "did you mean '"+meant+"'?", line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range semantics {
		f.Add(c.checks, c.good, byte(0))
	}
	for _, c := range faults {
		f.Add(c.checks, "a b a", byte(7))
	}
	f.Fuzz(func(t *testing.T, file, input string, bits byte) {
		opts := options{StrictWhitespace: bits&1 != 0, MatchFullLines: bits&2 != 0, IgnoreCase: bits&4 != 0}
		checks, err := parseChecks(namedText{Name: "c", Text: file}, opts)
		if err == nil {
			err = checks.Match(t.Context(), namedText{Name: "in", Text: input})
		}
		if err != nil {
			d, located := errors.AsType[*Diagnostic](err)
			require.True(t, located, "%v", err)
			require.LessOrEqual(t, d.Line, 1+strings.Count(file, "\n"))
			require.Contains(t, err.Error(), ": error: ")
		}
	})
}

func TestVerboseAndColor(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.test"), []byte("CHECK-DAG: b\nCHECK: c\nCHECK: d\n"), 0o666))
	output := func(flag string) string {
		var stderr strings.Builder
		require.Equal(t, 1, Command{Dir: dir}.Run(t.Context(), []string{"a.test", flag}, strings.NewReader("a b\nc\n"), io.Discard, &stderr))
		return stderr.String()
	}
	require.Regexp(t, `(?s)a.test:1:\d+: remark: .*<stdin>:1:3: note: .*a.test:2:\d+: remark: .*<stdin>:2:1: note: .*a.test:3:\d+: error: `, output("-v"))
	require.Contains(t, output("--color"), "\x1b[1;31merror\x1b[0m")
}
