package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

// sdyOpt runs the command on text, with unregistered dialects allowed.
func sdyOpt(t testing.TB, text string, stdout io.Writer, args ...string) (status int, stderr string) {
	var errs strings.Builder
	args = append([]string{"--allow-unregistered-dialect"}, args...)
	return sdytest.Tools()["sdy-opt"](t.Context(), args, strings.NewReader(text), stdout, &errs), errs.String()
}

func printed(t *testing.T, text string, args ...string) string {
	t.Helper()
	var out strings.Builder
	status, stderr := sdyOpt(t, text, &out, args...)
	require.Zero(t, status, stderr)
	return out.String()
}

const accented = `// Un modèle réparti.
sdy.mesh @mesh = <["données"=2]>
func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"données"}]>}) -> tensor<4xf32> {
  %0 = stablehlo.negate %x {my.note = "négatif", my.opaque = #my.list<1,
    2>} : tensor<4xf32> // voilà
  return %0 : tensor<4xf32>
}
// fin
`

func TestFilesAsUsersSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(accented, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		return text
	}
	want := printed(t, accented)
	assert.Contains(t, want, `[{"donn\C3\A9es"}]`)
	for name, text := range map[string]string{
		"CRLF":             crlf,
		"UTF-8 mark":       "\uFEFF" + accented,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"tabs":             strings.NewReplacer("  %0", "\t%0", "  return ", "\treturn\t", " : ", "\t:\t").Replace(accented),
		"no final newline": strings.TrimSuffix(accented, "\n"),
		"Latin-1 comment":  strings.Replace(accented, "voilà", "voil\xe0", 1),
	} {
		file := filepath.Join(t.TempDir(), "modèle à part.mlir")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
		assert.Equal(t, want, printed(t, text), name)
		assert.Equal(t, want, printed(t, "", file), name)
	}
}

func TestEmptyFileIsAnEmptyModule(t *testing.T) {
	for _, text := range []string{"", "\r\n", "\uFEFF", "\xff\xfe", "// nothing"} {
		assert.Equal(t, "module {\n}\n\n", printed(t, text, "--canonicalize", "--cse", "--inline", "--symbol-dce"), "%q", text)
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\n\x05jit_f\x12\x06main.3\x1a":             "protocol buffer of XLA.*as_text",
		"\n\x20\n\x05jit_f\x12\x06main.3":           "protocol buffer of XLA.*as_text",
		"name: \"jit_f\"\n":                         "protocol buffer of XLA.*as_text",
		"HloModule jit_f, is_scheduled=true\n":      "HLO text.*as_text",
		"\uFEFF// dumped\r\nHloModule m\r\nENTRY x": "HLO text.*as_text",
		"m\x00o\x00d\x00u\x00l\x00e\x00":            "UTF-16",
		"\x1b[32mmodule\x1b[0m {}":                  "colour code",
	} {
		status, stderr := sdyOpt(t, text, io.Discard)
		assert.Equal(t, 1, status)
		assert.Regexp(t, `^<stdin>:\d:1: error: .*`+want, stderr)
	}
}

func TestElidedConstantsPassThrough(t *testing.T) {
	const text = `func.func @main() -> tensor<4xi32> {
		%0 = stablehlo.constant dense_resource<__elided__> : tensor<4xi32>
		%1 = stablehlo.constant dense_resource<__elided__> : tensor<4xi32>
		%2 = stablehlo.subtract %0, %1 : tensor<4xi32>
		return %2 : tensor<4xi32>
	}`
	// The two stood for different values, so they must not be merged and cancelled.
	assert.Equal(t, printed(t, text), printed(t, text, "--cse", "--canonicalize"))
}

func TestErrorsNameThePythonLine(t *testing.T) {
	status, stderr := sdyOpt(t, `func.func @main(%x: tensor<4xf32>) -> tensor<5xf32> {
		%0 = stablehlo.reshape %x : (tensor<4xf32>) -> tensor<5xf32> loc(#loc2)
		return %0 : tensor<5xf32>
	}
	#loc1 = loc("model.py":12:4 to :20)
	#loc2 = loc("jit(f)/reshape"(#loc1))`, io.Discard)
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)^<stdin>:2:8: error: stablehlo.reshape: .*\nmodel.py:12:4: note: `, stderr)
}
