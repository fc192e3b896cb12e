package opt_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/tools/opt"
)

// complain warns at each function named "odd" and fails at one named "bad".
var complain = pass.Pass{Name: "complain", Summary: "Find fault", Anchor: "func.func", Options: func(fs *flag.FlagSet) pass.Func {
	why := fs.String("reason", "too plain", "What to say")
	return func(_ context.Context, f ir.Op) error {
		switch f.SymbolName() {
		case "odd":
			f.Warnf("%s", *why)
		case "bad":
			return f.Errorf("%s", *why).NoteAt(f, "see here")
		}
		return nil
	}
}}

func run(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	tool := opt.Tool{Name: "my-opt", Registry: ir.NewRegistry(fn.Dialect()), Passes: []pass.Pass{complain, pass.SymbolDCE()}}
	var out, errs strings.Builder
	status = tool.Run(t.Context(), args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

const unused = "func.func private @unused() attributes {my.data = dense<[1, 2, 3]> : tensor<3xi32>}\n"

func TestFlags(t *testing.T) {
	for _, c := range []struct{ args, stdout, stderr string }{
		{"-symbol-dce -", `^module {\n}\n\n$`, `^$`},
		{"--pass-pipeline builtin.module(symbol-dce)", `^module {\n}`, `^$`},
		{"--complain=reason=x --symbol-dce --dump-pass-pipeline", `^module`, `^builtin.module\(func.func\(complain{reason=x}\),symbol-dce\)\n$`},
		{"--mlir-print-op-generic", `^"builtin.module"`, `^$`},
		{"--mlir-print-op-generic=false", `^module`, `^$`},
		{"--mlir-print-debuginfo", `loc\("<stdin>":1:1\)`, `^$`},
		{"--mlir-elide-elementsattrs-if-larger=2", `dense_resource<__elided__>`, `^$`},
		{"--mlir-elide-elementsattrs-if-larger 3", `dense<\[1, 2, 3\]>`, `^$`},
		{"--symbol-dce --mlir-print-ir-before-all", `^module`, `(?s)^// -----// IR Dump Before symbol-dce.*@unused`},
		{"--complain --symbol-dce --mlir-print-ir-after-all", `^module`, `(?s)After complain.*After symbol-dce`},
		{"--complain --symbol-dce --mlir-print-ir-after-change", `^module`, `^// -----// IR Dump After symbol-dce`},
		{"--complain --symbol-dce --mlir-print-ir-before=symbol-dce", `^module`, `^// -----// IR Dump Before symbol-dce`},
		{"--symbol-dce --mlir-timing --verify-each=0", `^module`, `(?s)parse.*symbol-dce.*print.*total`},
		{"--symbol-dce --trace-patterns", `^module`, `^<stdin>:1:1: func.func: erase-dead-symbol\n$`},
		{"--show-dialects", `^Available Dialects: builtin,func\n$`, `^$`},
		{"--version", `^my-opt \S+\n$`, `^$`},
		{"-h", `(?s)--split-input-file.*--complain +Find fault\n +reason=STRING +What to say \(default too plain\)`, `^$`},
	} {
		status, stdout, stderr := run(t, unused, strings.Fields(c.args)...)
		assert.Zero(t, status, c.args)
		assert.Regexp(t, c.stdout, stdout, c.args)
		assert.Regexp(t, c.stderr, stderr, c.args)
	}
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"--symbol-dec":        "did you mean --symbol-dce?",
		"--split-input-flie":  "did you mean --split-input-file?",
		"--zzz":               "--help lists them",
		"--reason=x":          "write --complain='reason=VALUE'",
		"--complain=raeson=x": `did you mean "reason"?`,
		"--complain=}":        "expected the name of an option",
		"-o":                  "-o must be followed by FILE",
		"--verify-each=maybe": "true or false",
		"--mlir-elide-elementsattrs-if-larger=-1": "number of elements",
		"--mlir-print-ir-after=complian":          "did you mean complain?",
		"a.mlir b.mlir":                           "only one input file",
		"-- --missing.mlir":                       "cannot read --missing.mlir",
		"--complain --pass-pipeline=symbol-dce":   "cannot be combined",
	} {
		status, stdout, stderr := run(t, unused, strings.Fields(args)...)
		assert.Equal(t, 1, status, args)
		assert.Empty(t, stdout, args)
		assert.True(t, strings.HasPrefix(stderr, "my-opt: error: "), stderr)
		assert.Contains(t, stderr, want)
	}
}

const pieces = "func.func private @bad()\n// -----\r\nfunc.func private @odd() // ------\n\n  func.func private @bad()"

func TestSplitGoesOnAfterAnError(t *testing.T) {
	status, stdout, stderr := run(t, pieces, "--split-input-file", "--complain")
	assert.Equal(t, 1, status)
	assert.Equal(t, "// -----\nmodule {\n  func.func private @odd()\n}\n\n// -----\n", stdout)
	assert.Regexp(t, `(?s)^<stdin>:1:1: error: .*<stdin>:3:1: warning: .*<stdin>:5:3: error: func.func: too plain\n  func.func private @bad\(\)\n  \^\n`, stderr)
}

func TestOutputIsReplacedOnlyOnSuccess(t *testing.T) {
	file := filepath.Join(t.TempDir(), "in.mlir")
	require.NoError(t, os.WriteFile(file, []byte(pieces), 0o666))
	status, _, _ := run(t, "", file, "-o", file, "--split-input-file", "--complain")
	assert.Equal(t, 1, status)
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, pieces, string(data))

	status, stdout, _ := run(t, "", "-o="+file, "--split-input-file", file, "--symbol-dce")
	assert.Zero(t, status)
	assert.Empty(t, stdout)
	data, err = os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(data), "module {\n}"))
}

func TestVerifyDiagnostics(t *testing.T) {
	const bad, odd = "func.func private @bad()", "func.func private @odd()"
	for text, want := range map[string]string{
		bad + " // expected-error {{too plain}}":                                     "",
		"// expected-error@+2 {{plain}}\n// expected-note @below {{here}}\n" + bad:   "",
		"// -----\n" + odd + "\n// expected-warning @above {{plain}}":                "",
		bad + "\r\n// expected-error-re @-1 {{func.func: {{t.o|much}} plain}}\r\n":   "",
		"// expected-error @+1 {{}}\nfunc.func @\n// -----\nfunc.func private @ok()": "",
		bad:                                     "1:1: error: unexpected error: func.func: too plain",
		odd:                                     "unexpected warning",
		bad + " // expected-error {{t.o}}":      `expected error "t.o" was not produced`,
		bad + "\n// expected-error {{plain}}":   "was not produced on line 2",
		odd + " // expected-error {{plain}}":    "was not produced",
		bad + " // expected-error-re {{{{(}}}}": "missing closing )",
	} {
		status, _, stderr := run(t, text, "--verify-diagnostics", "--split-input-file", "--complain")
		assert.Equal(t, min(1, len(want)), status, "%s\n%s", text, stderr)
		assert.Contains(t, stderr, want)
	}
}

type writeCounter struct{ writes int }

func (w *writeCounter) Write(p []byte) (int, error) {
	w.writes++
	return len(p), nil
}

func TestSmallOutputIsOneWrite(t *testing.T) {
	tool := opt.Tool{Name: "my-opt", Registry: ir.NewRegistry(fn.Dialect())}
	var out writeCounter
	require.Zero(t, tool.Run(t.Context(), nil, strings.NewReader(unused), &out, t.Output()))
	require.Equal(t, 1, out.writes)
}
