package format_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
)

func Example() {
	ops := format.MustCompile([]*ir.OpDef{{
		Name:    "toy.zeros",
		Results: []ir.ValueDef{{Name: "result"}},
		Props:   []ir.PropDef{{Name: "shape", Kind: ir.I64ArrayKind()}},
		Format:  "`of` $shape attr-dict `:` type($result)",
	}}, nil)
	c := ir.NewContext(ir.NewRegistry(&ir.Dialect{Name: "toy", Ops: ops}))
	m, err := ir.Parse(c, ir.Source{Text: `%z = "toy.zeros"() {shape = array<i64: 2, 3>} : () -> f32`})
	fmt.Println(m.Body().First(), err)
	// Output: %0 = toy.zeros of [2, 3] : f32 <nil>
}

func row(text string) *ir.OpDef {
	return &ir.OpDef{
		Name:     "toy.op",
		Operands: []ir.ValueDef{{Name: "first"}, {Name: "rest", Variadic: true}},
		Results:  []ir.ValueDef{{Name: "result"}},
		Props:    []ir.PropDef{{Name: "n", Kind: ir.IntKind(64), Default: "1 : i64"}},
		Regions:  []ir.RegionDef{{Name: "body"}},
		Traits:   ir.NoTerminator,
		Format:   text,
	}
}

var doubled = map[string]format.Directive{"Doubled": {
	Parse: func(p *ir.Parser, slots []format.Slot) { slots[0].Attr = p.Context().I64Attr(p.Int() / 2) },
	Print: func(p *ir.Printer, args format.Args) { p.Int(2 * args.Attr(0).(*ir.IntAttr).Value()) },
}}

func TestFormatsRoundTrip(t *testing.T) {
	const tail = " attr-dict-with-keyword ($body^)?"
	for text, written := range map[string][]string{
		"$first (`,` $rest^)? (`times` $n^)? `:` functional-type(operands, results)" + tail: {
			"%0 : (i8) -> i1", "%0, %0, %0 times 3 : (i8, i8, i8) -> i1 attributes {x}",
		},
		"`(` operands `)` `[` custom<Doubled>($n) `]` `:` type(operands) `->` type($result)" + tail: {
			"(%0, %0) [6] : i8, i8 -> i1",
		},
		"$first `` `<` $rest `>` (`at` qualified($n)^):(`anywhere`)? `to` type($result)" + tail: {
			"%0<> anywhere to i1", "%0<%0> at 2 : i64 to i1 {\n  ^bb0:\n  }",
		},
	} {
		ops := []*ir.OpDef{row(text)}
		require.NoError(t, format.Compile(ops, doubled))
		for _, op := range written {
			if op[0] != '(' {
				op = " " + op
			}
			want := "module {\n  %0 = unrealized_conversion_cast to i8\n  %1 = toy.op" + op + "\n}\n"
			m, err := ir.Parse(ir.NewContext(ir.NewRegistry(&ir.Dialect{Name: "toy", Ops: ops})), ir.Source{Text: want})
			require.NoError(t, err)
			require.Equal(t, want, m.String())
		}
	}
}

func TestFaultyFormatsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"operands $body type(results)":                            "attr-dict is missing",
		"$first $body attr-dict type(results)":                    "operand rest must appear exactly once",
		"operands attr-dict type(results)":                        "region body must appear exactly once",
		"operands $body attr-dict":                                "the type of result result is neither given nor inferred",
		"operands attr-dict $body type(results)":                  "ambiguous",
		"operands $body $size attr-dict type(results)":            `nothing named "size"`,
		"operands $body (`n` $n)? attr-dict type(results)":        "needs a ^ anchor",
		"operands $body custom<Gone>($n) attr-dict type(results)": `no directive "Gone"`,
		"$first $first": "first appears twice",
	} {
		require.ErrorContains(t, format.Compile([]*ir.OpDef{row(text)}, doubled), want, text)
	}
}
