package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
)

// lines repeats a template n times, with $i counting from 0 and $j from 1.
func lines(n int, template string) string {
	parts := strings.Split(template, "$")
	var b strings.Builder
	for i := range n {
		b.WriteString(parts[0])
		for _, part := range parts[1:] {
			b.WriteString(strconv.Itoa(i + int(part[0]-'i')))
			b.WriteString(part[1:])
		}
	}
	return b.String()
}

func nest(n int, open, middle, close string) string {
	return strings.Repeat(open, n) + middle + strings.Repeat(close, n)
}

func withAttr(attr string) string { return `"my.op"() {a = ` + attr + "} : () -> ()" }

// nestings give text that is nested n deep, give or take the few levels around it.
var nestings = map[string]func(n int) string{
	"regions":      func(n int) string { return nest(n, `"my.op"() ({`, "", "}) : () -> ()") },
	"modules":      func(n int) string { return nest(n, "module {", "", "}") },
	"tuples":       func(n int) string { return withAttr(nest(n, "tuple<", "i1", ">")) },
	"functions":    func(n int) string { return withAttr(nest(n, "(", "i1", ") -> i1")) },
	"arrays":       func(n int) string { return withAttr(nest(n, "[", "", "]")) },
	"dictionaries": func(n int) string { return withAttr(nest(n, "{a = ", "1", "}")) },
	"dense": func(n int) string {
		return withAttr("dense<" + nest(n, "[", "1", "]") + "> : tensor<" + strings.Repeat("1x", n) + "i1>")
	},
	"locations":     func(n int) string { return withAttr("1") + " loc(" + nest(n, `"f"(`, `"g"`, ")") + ")" },
	"array aliases": func(n int) string { return "#a0 = 1\n" + lines(n, "#a$j = [#a$i]\n") + withAttr(fmt.Sprint("#a", n)) },
	"location aliases": func(n int) string {
		return `#l0 = loc("f":1:1)` + lines(n, "\n#l$j = loc(callsite(#l$i at #l0))") + withAttr("1") + fmt.Sprintf(" loc(#l%d)", n)
	},
}

// calls gives functions that each call the next one fanOut times.
func calls(depth, fanOut int) string {
	return "func.func @main() {\ncall @f0() : () -> ()\nreturn\n}\n" +
		lines(depth, "func.func private @f$i() {\n"+strings.Repeat("call @f$j() : () -> ()\n", fanOut)+"return\n}\n") +
		fmt.Sprintf("func.func private @f%d() {\n\"my.op\"() : () -> ()\nreturn\n}", depth)
}

// constantOf uses a splat of a trillion elements in op, as %c or as the attribute $c.
func constantOf(op, result string) string {
	const big = "tensor<1000000x1000000xi64>"
	text := "func.func @main(%x: tensor<2xi64>) -> " + result + " {\n%c = stablehlo.constant $c\n%0 = " + op + "\nreturn %0 : " + result + "\n}"
	return strings.NewReplacer("$c", "dense<1> : "+big, "!big", big).Replace(text)
}

type refusal struct{ text, flag, want string }

func refusals() map[string]refusal {
	all := map[string]refusal{
		"devices":       {`sdy.mesh @m = <["x"=1024, "y"=1025]>`, "", "1048576|2\\^20"},
		"devices wrap":  {`sdy.mesh @m = <["x"=4294967296, "y"=4294967296]>`, "", "1048576|2\\^20"},
		"element count": {withAttr("tensor<4294967296x4294967296xf32>"), "", "overflows"},
		"size":          {withAttr("tensor<99999999999999999999xf32>"), "", "overflows"},
		"result count":  {`%0:999999999 = "my.op"() : () -> i1`, "", "limit of 10000000"},
		"results named": {`%0:9999999 = "my.op"() : () -> i1`, "", "9999999 are named"},
		"inlining":      {calls(200, 2), "--inline", "more than 10000000 ops"},
		"inlined depth": {"func.func @main() {\ncall @f0() : () -> ()\nreturn\n}\nfunc.func private @f20()\n" +
			lines(20, "func.func private @f$i() {\n"+nest(600, `"my.op"() ({`, "func.call @f$j() : () -> ()", "}) : () -> ()")+"\nreturn\n}\n"), "--inline", "more than 10000 deep"},
		"attribute aliases": {"#a0 = 1\n" + lines(200, "#a$j = [#a$i, #a$i]\n") + withAttr("#a200"), "", "aliases expand"},
		"type aliases":      {"!t0 = i1\n" + lines(200, "!t$j = tuple<!t$i, !t$i>\n") + withAttr("!t200"), "", "aliases expand"},
		"metadata aliases":  {"#l0 = loc(\"f\":1:1)\n" + lines(200, "#l$j = loc(fused<[#l$i, #l$i]>[\"f\"])\n") + withAttr("#l200"), "", "aliases expand"},
		"location as attr":  {"#l0 = loc(\"f\":1:1)\n" + lines(200, "#l$j = loc(callsite(#l$i at #l$i))\n") + withAttr("#l200"), "", "aliases expand"},
		"recursive alias":   {"#a = [#a]", "", "not defined"},
		"splat groups":      {constantOf(`"stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = $c} : (tensor<2xi64>) -> tensor<4xi64>`, "tensor<4xi64>"), "", "replica"},
		"splat pairs": {constantOf(`"stablehlo.collective_permute"(%x) {source_target_pairs = dense<1> : tensor<1000000000000x2xi64>} : (tensor<2xi64>) -> tensor<2xi64>`,
			"tensor<2xi64>"), "", "source"},
		"one name often": {strings.Repeat("func.func private @f()\n", 50_000), "", "defined twice"},
		"undefined uses": {lines(20_000, "\"my.op\"(%u$i) : (i1) -> ()\n") + lines(20_000, "func.func private @f$i()\n"), "", "not defined"},
	}
	for name, text := range nestings {
		all["nested "+name] = refusal{text(ir.MaxNesting + 2), "", "limit of 10000"}
	}
	return all
}

func (r refusal) check(t testing.TB) {
	status, stderr := sdyOpt(t, r.text, io.Discard, strings.Fields(r.flag)...)
	assert.Equal(t, 1, status)
	assert.Regexp(t, `^<stdin>:\d+:\d+: error: .*(`+r.want+")", stderr)
	assert.Less(t, len(stderr), 2000)
}

func TestRefusals(t *testing.T) {
	for name, r := range refusals() {
		t.Run(name, func(t *testing.T) { r.check(t) })
	}
}

func BenchmarkRefusals(b *testing.B) {
	for name, r := range refusals() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r.check(b)
			}
		})
	}
}

var genericPasses = []string{"--inline", "--canonicalize", "--cse", "--symbol-dce"}

func accept(t testing.TB, text string, args ...string) {
	status, stderr := sdyOpt(t, text, io.Discard, args...)
	require.Zero(t, status, stderr)
}

func TestNestingJustBelowTheLimit(t *testing.T) {
	for name, text := range nestings {
		t.Run(name, func(t *testing.T) {
			accept(t, text(ir.MaxNesting-5), append(genericPasses, "--mlir-print-debuginfo")...)
		})
	}
}

func TestSplatsAreNeverExpanded(t *testing.T) {
	for op, result := range map[string]string{
		"stablehlo.add %c, %c : !big":                                               "!big",
		"stablehlo.transpose %c, dims = [1, 0] : (!big) -> !big":                    "!big",
		"stablehlo.reshape %c : (!big) -> tensor<1000000000000xi64>":                "tensor<1000000000000xi64>",
		"stablehlo.convert %c : (!big) -> tensor<1000000x1000000xf32>":              "tensor<1000000x1000000xf32>",
		"stablehlo.compare LT, %c, %c : (!big, !big) -> tensor<1000000x1000000xi1>": "tensor<1000000x1000000xi1>",
	} {
		out := printed(t, constantOf(op, result), genericPasses...)
		assert.Equal(t, 1, strings.Count(out, "stablehlo."), out)
	}
}

const f32 = "tensor<4xf32>"

// large give programs whose size is in proportion to n, and the n that they are measured at.
var large = []struct {
	name string
	n    int
	text func(n int) string
}{
	{"chain", 1_000_000, func(n int) string {
		return "func.func @main(%0: " + f32 + ") -> " + f32 + " {\n" + lines(n, "%$j = stablehlo.sine %$i : "+f32+"\n") + fmt.Sprintf("return %%%d : %s\n}", n, f32)
	}},
	{"uses", 1_000_000, func(n int) string {
		return "func.func @main(%x: " + f32 + ") {\n%y = stablehlo.reshape %x : (" + f32 + ") -> " + f32 + "\n" + lines(n, "\"my.use\"(%y) : ("+f32+") -> ()\n") + "return\n}"
	}},
	{"arguments", 100_000, func(n int) string {
		types := strings.Repeat(f32+", ", n) + f32
		sharded := f32 + ` {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}`
		return `sdy.mesh @m = <["x"=2]>` + "\nfunc.func @main(" + lines(n, "%a$i: "+sharded+", ") + "%z: " + f32 + ") -> (" + types + ") {\n" +
			"return " + lines(n, "%a$i, ") + "%z : " + types + "\n}"
	}},
	{"constants", 200_000, func(n int) string {
		return "func.func @main() {\n" + lines(n, "%$i = stablehlo.constant dense<$i> : tensor<i32>\n\"my.use\"(%$i) : (tensor<i32>) -> ()\n") + "return\n}"
	}},
	{"constant bytes", 200_000_000, func(n int) string {
		return fmt.Sprintf("func.func @main() -> tensor<%dxf32> {\n%%0 = stablehlo.constant dense<\"0x%s\"> : tensor<%[1]dxf32>\nreturn %%0 : tensor<%[1]dxf32>\n}",
			n/4, strings.Repeat("0000803F00000040", n/8))
	}},
	{"call chain", 100_000, func(n int) string { return calls(n, 1) }},
	{"recursion", 100_000, func(n int) string {
		return lines(n, "func.func private @f$i() {\ncall @f$j() : () -> ()\nreturn\n}\n") + fmt.Sprintf("func.func @f%d() {\ncall @f0() : () -> ()\nreturn\n}", n)
	}},
	{"attributes", 100_000, func(n int) string { return `"my.op"() {` + lines(n, "a$i = $i, ") + "z} : () -> ()" }},
	{"blocks", 100_000, func(n int) string {
		return "func.func @main() {\n" + lines(n, "\"my.br\"()[^b$i] : () -> ()\n^b$i:\n") + "return\n}"
	}},
}

func TestLargeProgramsInMiniature(t *testing.T) {
	for _, c := range large {
		t.Run(c.name, func(t *testing.T) {
			once := printed(t, c.text(c.n/1000), genericPasses...)
			assert.Equal(t, once, printed(t, once))
		})
	}
}

// BenchmarkLarge reads each program, runs the generic passes and prints it. Equal
// rates at both sizes show that time is linear.
func BenchmarkLarge(b *testing.B) {
	for _, c := range large {
		for _, n := range []int{c.n / 10, c.n} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				text := c.text(n)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					accept(b, text, genericPasses...)
				}
			})
		}
	}
}
