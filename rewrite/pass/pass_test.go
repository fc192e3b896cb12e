package pass_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
)

// passes returns passes that write what they were run on to log.
func passes(log *[]string) []pass.Pass {
	note := func(name, anchor string) pass.Pass {
		return pass.Pass{Name: name, Anchor: anchor, Options: func(fs *flag.FlagSet) pass.Func {
			text, loud, count := fs.String("text", "", ""), fs.Bool("loud", false, ""), fs.Int("count", 1, "")
			return func(_ context.Context, op ir.Op) error {
				*log = append(*log, fmt.Sprintf("%s(%s)%s/%t/%d", name, op.SymbolName(), *text, *loud, *count))
				return nil
			}
		}}
	}
	return []pass.Pass{
		note("whole", ""), note("anywhere", pass.AnyOp), note("funcs", "func.func"),
		{Name: "fail", Run: func(context.Context, ir.Op) error { return errors.New("no luck") }},
		{Name: "crash", Run: func(_ context.Context, op ir.Op) error { op.Operand(3); return nil }},
		{Name: "spoil", Run: func(_ context.Context, op ir.Op) error {
			op.LookupSymbol("f").Region(0).Entry().Last().Erase()
			return nil
		}},
		{Name: "drop", Run: func(_ context.Context, op ir.Op) error { op.LookupSymbol("f").Erase(); return nil }},
	}
}

func run(t *testing.T, text string, opts pass.RunOptions) (log []string, err error) {
	t.Helper()
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect())), ir.Source{Name: "in.mlir", Text: `module @top {
		func.func @f() { return }
		func.func private @g()
		module @inner { func.func private @h() }
	}`})
	require.NoError(t, err)
	pipeline, err := pass.Parse(text, passes(&log))
	if err == nil {
		err = pipeline.Run(t.Context(), m, opts)
	}
	return log, err
}

var pipelines = map[string]string{
	"":                                                "",
	"builtin.module()":                                "",
	"whole{count=2 loud} , whole":                     "whole(top)/true/2 whole(top)/false/1",
	"builtin.module( func.func(anywhere) )":           "anywhere(f)/false/1 anywhere(g)/false/1",
	"funcs{loud=false text=a,b}":                      "funcs(f)a,b/false/1 funcs(g)a,b/false/1",
	"builtin.module(builtin.module(funcs))":           "funcs(h)/false/1",
	"any(any(anywhere))":                              "anywhere(f)/false/1 anywhere(g)/false/1 anywhere(inner)/false/1",
	`whole{text="a }b"},whole{text={c{'}"}}`:          `whole(top)a }b/false/1 whole(top)c{'}"/false/1`,
	"builtin.module(\n\twhole{text='say \"x\"'}\r\n)": `whole(top)say "x"/false/1`,
}

func TestPipelines(t *testing.T) {
	for text, want := range pipelines {
		log, err := run(t, text, pass.RunOptions{})
		require.NoError(t, err, text)
		assert.Equal(t, want, strings.Join(log, " "), text)
	}
}

var mistakes = map[string]string{
	"whole,anywehre":               `column 7: unknown pass "anywehre"; did you mean "anywhere"?`,
	"whole{cuont=1}":               `no option "cuont"; did you mean "count"?`,
	"whole{zzz}":                   "it has count, loud, text",
	"whole{count}":                 "needs a value",
	"whole{count=many}":            `cannot be "many"`,
	"fail{x=1}":                    "takes no options",
	"whole{text='a}":               "never closed",
	"whole{count=1":                `expected "}"`,
	"builtin.module(whole":         `expected "," or ")"`,
	"whole,":                       "expected the name of a pass",
	"whole)":                       "or the end",
	"func.func(whole)":             "runs on the whole module",
	"fun.func(anywhere)":           `unknown op "fun.func"`,
	"func.call(anywhere)":          "nest in an isolated op",
	strings.Repeat("any(", 10_000): "nested more than 100 deep",
	"fail,whole":                   "in.mlir:1:1: error: fail: no luck",
	"crash":                        `in.mlir:1:1: error: builtin.module: internal error in pass "crash": `,
	"spoil,drop":                   `note: the module does not verify after pass "spoil"`,
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		log, err := run(t, text, pass.RunOptions{})
		assert.ErrorContains(t, err, want)
		assert.Empty(t, log)
	}
}

func TestSkipVerifyStillVerifiesTheResult(t *testing.T) {
	_, err := run(t, "spoil,drop", pass.RunOptions{SkipVerify: true})
	assert.NoError(t, err)
	_, err = run(t, "spoil,whole", pass.RunOptions{SkipVerify: true})
	assert.ErrorContains(t, err, `after pass "whole"`)
}

func TestDumpOnChange(t *testing.T) {
	var dump strings.Builder
	_, err := run(t, "whole,drop,whole", pass.RunOptions{Dump: &dump, DumpAfter: func(string) bool { return true }, OnlyChanged: true})
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(dump.String(), "IR Dump"))
	assert.Contains(t, dump.String(), "IR Dump After drop //----- //\nmodule @top {\n  func.func private @g()")
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{pipelines, mistakes} {
		for text := range seeds {
			f.Add(text[:min(len(text), 500)])
		}
	}
	known := passes(new([]string))
	f.Fuzz(func(t *testing.T, text string) {
		first, err := pass.Parse(text, known)
		if err != nil {
			return
		}
		second, err := pass.Parse(first.String(), known)
		require.NoError(t, err, first.String())
		require.Equal(t, first.String(), second.String())
	})
}
