package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// seed adds the small pieces of every test file in the project, with comments removed.
func seed(f *testing.F) {
	require.NoError(f, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".mlir" {
			return err
		}
		data, err := os.ReadFile(path)
		for piece := range strings.SplitSeq(string(data), "// -----") {
			var code strings.Builder
			for line := range strings.Lines(piece) {
				if trimmed := strings.TrimSpace(line); trimmed != "" && !strings.HasPrefix(trimmed, "//") {
					code.WriteString(line)
				}
			}
			if code.Len() < 20_000 {
				f.Add(code.String())
			}
		}
		return err
	}))
}

// FuzzParse demands that any text is refused with a located error, or else prints
// to a fixed point in each form.
func FuzzParse(f *testing.F) {
	seed(f)
	reg := spmd.Registry()
	parse := func(text string) (*ir.Module, error) {
		c := ir.NewContext(reg)
		c.AllowUnregistered = true
		return ir.Parse(c, ir.Source{Name: "fuzz.mlir", Text: text})
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parse(text)
		if err != nil {
			require.Regexp(t, `^fuzz.mlir:\d+:\d+: error: `, err.Error())
			require.NotRegexp(t, `^\S+ error: (\S+ )?internal error`, err.Error())
			return
		}
		show := func(m *ir.Module, opts ir.PrintOptions) string {
			var b strings.Builder
			require.NoError(t, m.Print(&b, opts))
			return b.String()
		}
		custom := show(m, ir.PrintOptions{})
		for _, opts := range []ir.PrintOptions{{}, {Generic: true}, {Locations: true}} {
			first := show(m, opts)
			again, err := parse(first)
			require.NoError(t, err, first)
			require.Equal(t, custom, show(again, ir.PrintOptions{}), "through %+v", opts)
		}
	})
}
