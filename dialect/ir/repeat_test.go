package ir_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A line that ends in a comment is never made from an earlier one, so it shows what each must give.
func TestRepeatedLinesReadAsFreshOnes(t *testing.T) {
	const head = `%a = "t.a"() : () -> i32
%b = "t.a"() : () -> i32
%f = "t.a"() : () -> f32
%p:2 = "t.a"() : () -> (i32, f32)
%s:3 = "t.a"() : () -> (tensor<2xi8>, tensor<3xi8>, tensor<2x3xi8>)
`
	for name, body := range map[string]string{
		"operands":            "%0 = \"t.b\"(%a, %a) : (i32, i32) -> i32\n%1 = \"t.b\"(%a, %b) : (i32, i32) -> i32\n%2 = \"t.b\"(%1, %p#0) : (i32, i32) -> i32",
		"wrong type":          "%0 = \"t.b\"(%a) : (i32) -> i32\n%1 = \"t.b\"(%p#1) : (i32) -> i32",
		"no such result":      "%0 = \"t.b\"(%a) : (i32) -> i32\n%1 = \"t.b\"(%p#2) : (i32) -> i32",
		"undefined":           "%0 = \"t.b\"(%a) : (i32) -> i32\n%1 = \"t.b\"(%nowhere) : (i32) -> i32",
		"defined later":       "%0 = \"t.b\"(%a) : (i32) -> i32\n%1 = \"t.b\"(%last) : (i32) -> i32",
		"no name":             "%0 = \"t.b\"(%a) : (i32) -> i32\n% = \"t.b\"(%b) : (i32) -> i32",
		"defined twice":       "%0 = \"t.b\"(%a) : (i32) -> i32\n%0 = \"t.b\"(%b) : (i32) -> i32",
		"several results":     "%q:2 = \"t.b\"(%p#1, %p#0) : (f32, i32) -> (i32, i32)\n%long:2 = \"t.b\"(%f, %q#1) : (f32, i32) -> (i32, i32)\n%r:2 = \"t.b\"(%p#1, %long#0) : (f32, i32) -> (i32, i32)",
		"several names":       "%0, %1 = \"t.b\"(%a) : (i32) -> (i32, i32)\n%2, %3 = \"t.b\"(%1) : (i32) -> (i32, i32)",
		"no results":          "\"t.b\"(%a) : (i32) -> ()\n%0 = \"t.a\"() : () -> i32\n\"t.b\"(%0) : (i32) -> ()",
		"result count":        "%0 = \"t.b\"(%a) : (i32) -> i32\n%1:2 = \"t.b\"(%b) : (i32) -> i32",
		"name in string":      "%0 = \"t.b\"() {s = \"%a\"} : () -> i32\n%1 = \"t.b\"() {s = \"%b\"} : () -> i32",
		"loc in string":       "%0 = \"t.b\"() {s = \" loc(1\"} : () -> (i32)\n%1 = \"t.b\"() {s = \" loc(2\"} : () -> (i32)",
		"locations":           "%0 = \"t.b\"(%a) : (i32) -> i32 loc(\"x\")\n%1 = \"t.b\"(%b) : (i32) -> i32 loc(\"y\")",
		"goes on":             "%0 = builtin.unrealized_conversion_cast %a : i32 to f32\n%1 = builtin.unrealized_conversion_cast %b : i32 to f32\n{t.more}",
		"regions":             "%0 = \"t.b\"() ({ \"t.c\"() : () -> () }) : () -> i32\n%1 = \"t.b\"() ({ \"t.c\"() : () -> () }) : () -> i32",
		"fault after run":     "%0 = \"t.b\"(%a) : (i32) -> i32\n%1 = \"t.b\"(%0) : (i32) -> i32\n%2 = \"t.b\"(%1) : (i32) -> i32\n%3 = ?",
		"other sizes":         "%0 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<4xi8>\n%1 = \"t.b\"(%0) : (tensor<4xi8>) -> tensor<5xi8>",
		"unnamed parts":       "%0 = \"t.b\"(%a) : (i32) -> tensor<4xi8>\n%1 = \"t.b\"(%b) : (i32) -> tensor<5xi8>",
		"equal sizes first":   "%0 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<2xi8>\n%1 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<5xi8>",
		"equal sizes later":   "%0 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<5xi8>\n%1 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<2xi8>",
		"wrong sizes":         "%0 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<4xi8>\n%1 = \"t.b\"(%s#0) : (tensor<3xi8>) -> tensor<4xi8>",
		"two spellings":       "%0 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<02xi8>\n%1 = \"t.b\"(%s#0) : (tensor<2xi8>) -> tensor<05xi8>",
		"spelled with spaces": "%0:2 = \"t.b\"() : () -> (tensor<2 x i8>, tensor<2xi8>)\n%1:2 = \"t.b\"() : () -> (tensor<2 x i8>, tensor<3xi8>)",
		"sizes in attribute":  "%0 = \"t.b\"() {v = dense<1> : tensor<2xi8>} : () -> tensor<2xi8>\n%1 = \"t.b\"() {v = dense<1> : tensor<3xi8>} : () -> tensor<3xi8>",
		"sizes in string":     "%0 = \"t.b\"() {v = \"tensor<2xi8>\"} : () -> tensor<2xi8>\n%1 = \"t.b\"() {v = \"tensor<3xi8>\"} : () -> tensor<3xi8>",
		"sizes in tuple":      "%0 = \"t.b\"() : () -> tuple<tensor<2xi8>>\n%1 = \"t.b\"() : () -> tuple<tensor<3xi8>>",
		"sizes overflow":      "%0 = \"t.b\"() : () -> tensor<2xi8>\n%1 = \"t.b\"() : () -> tensor<99999999999999999999xi8>",
		"carriage return":     "%0 = \"t.b\"(%a) : (i32) -> i32\r\n%1 = \"t.b\"(%b) : (i32) -> i32\r",
	} {
		t.Run(name, func(t *testing.T) {
			read := func(text string) string {
				c := ir.NewContext(ir.NewRegistry(fn.Dialect()))
				c.AllowUnregistered = true
				m, err := ir.Parse(c, ir.Source{Text: text})
				if err != nil {
					return err.Error()
				}
				var out strings.Builder
				require.NoError(t, m.Print(&out, ir.PrintOptions{Locations: true}))
				return out.String()
			}
			text := head + body + "\n%last = \"t.a\"() : () -> i32\n"
			require.Equal(t, read(strings.ReplaceAll(text, "\n", " //\n")), read(text))
		})
	}
}

func TestNamesThatEndInNumbersStayApart(t *testing.T) {
	names := []string{"0", "00", "1", "01", "a", "a0", "a1", "a01", "a_1", "b1", "c1", "d1", "e1", "f1", "a99999999", "a999999999999999999999"}
	var text strings.Builder
	for _, name := range names {
		text.WriteString("%" + name + " = \"t.a\"() : () -> i32\n")
	}
	for _, name := range names {
		text.WriteString("\"t.use\"(%" + name + ") : (i32) -> ()\n")
	}
	c := ir.NewContext(ir.NewRegistry())
	c.AllowUnregistered = true
	m, err := ir.Parse(c, ir.Source{Text: text.String()})
	require.NoError(t, err)
	ops := slices.Collect(m.Body().Ops())
	for i, name := range names {
		require.True(t, ops[len(names)+i].Operand(0) == ops[i].Result(0), name)
	}
}

func TestLikeOpsPrintTheirOwnOperands(t *testing.T) {
	const text = `module {
  func.func @f(%arg0: i32, %arg1: i32) -> (i32, i32) {
    %0:2 = call @f(%arg0, %arg0) : (i32, i32) -> (i32, i32)
    %1:2 = call @f(%arg1, %arg0) : (i32, i32) -> (i32, i32)
    %2:2 = call @f(%0#1, %1#0) : (i32, i32) -> (i32, i32)
    %3:2 = call @f(%2#0, %2#0) {t.kept} : (i32, i32) -> (i32, i32)
    return %3#0, %3#1 : i32, i32
  }
}
`
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect())), ir.Source{Text: text})
	require.NoError(t, err)
	require.Equal(t, text, m.String())
}

func TestSuggestedNamesStayApart(t *testing.T) {
	named := &ir.Dialect{Name: "n", Ops: []*ir.OpDef{{
		Name: "n.v", Results: []ir.ValueDef{{Name: "result"}},
		ResultName: func(op ir.Op, _ int) string { return ir.AttrOf[*ir.StringAttr](op, "name").Value() },
	}}}
	var text strings.Builder
	for _, name := range []string{"a", "a", "a_0", "a_0_", "a1", "a"} {
		text.WriteString(`"n.v"() {name = "` + name + `"} : () -> i32` + "\n")
	}
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(named)), ir.Source{Text: text.String()})
	require.NoError(t, err)
	require.Equal(t, []string{"%a", "%a_0", "%a_0_", "%a_0__1", "%a1", "%a_2"}, regexp.MustCompile(`%\w+`).FindAllString(m.String(), -1))
}
