package scf_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	intTypes   = []string{"i1", "i8", "i32", "i64", "index"}
	floatTypes = []string{"f32", "f64"}
	allTypes   = slices.Concat(intTypes, floatTypes)
	widths     = map[string]int{"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64, "f32": 32, "f64": 64}

	totalOps    = strings.Fields("addi addi addi subi subi muli andi ori xori maxsi maxui minsi minui")
	divisions   = strings.Fields("divsi divui ceildivsi ceildivui floordivsi remsi remui")
	shifts      = strings.Fields("shli shrsi shrui")
	floatOps    = strings.Fields("addf subf mulf divf remf maximumf minimumf maxnumf minnumf")
	intTests    = strings.Fields("eq ne slt sle sgt sge ult ule ugt uge")
	floatTests  = strings.Fields("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")
	awkwardReal = []float64{0, math.Copysign(0, -1), 1, -1, 0.1, 2.5, -7, 255.5, 1e10, 3e38, 1e-40, math.Inf(1), math.Inf(-1), math.NaN()}
)

// A generator writes programs whose every op is defined, and whose loops end.
type generator struct {
	*rand.Rand
	text       strings.Builder
	names, ops int
	scope      map[string][]string // by type
	unused     []value             // in the current block
	callees    int                 // functions so far that may be called
}

type value struct{ name, typ string }

func newGenerator(seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 21)), scope: map[string][]string{}}
}

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.text, format+"\n", args...)
	if format[0] != '}' && format[0] != '^' {
		g.ops++
	}
}

func (g *generator) fresh(types ...string) (values []value) {
	for _, t := range types {
		values, g.names = append(values, value{fmt.Sprint("%", g.names), t}), g.names+1
	}
	return values
}

func (g *generator) define(values ...value) {
	for _, v := range values {
		g.scope[v.typ], g.unused = append(g.scope[v.typ], v.name), append(g.unused, v)
	}
}

func (g *generator) op(t, format string, args ...any) string {
	v := g.fresh(t)[0]
	g.line("%s = arith.%s", v.name, fmt.Sprintf(format, args...))
	g.define(v)
	return v.name
}

func (g *generator) bits(t string) uint64 {
	width := widths[t]
	if t[0] == 'f' {
		v := pick(g, []float64{pick(g, awkwardReal), pick(g, awkwardReal), g.NormFloat64() * 100})
		if math.IsNaN(v) {
			v = math.Float64frombits(0x7FF8 << 48)
		}
		if width == 32 {
			return uint64(math.Float32bits(float32(v)))
		}
		return math.Float64bits(v)
	}
	top := uint64(1) << (width - 1)
	return pick(g, []uint64{0, 1, 2, math.MaxUint64, top, top - 1, g.Uint64N(9), g.Uint64N(70), -g.Uint64N(9), g.Uint64()}) << (64 - width) >> (64 - width)
}

func (g *generator) constant(t string) string {
	if t[0] == 'f' {
		return g.op(t, "constant 0x%X : %s", g.bits(t), t)
	}
	return g.number(t, int64(g.bits(t)))
}

func (g *generator) number(t string, n int64) string { return g.op(t, "constant %d : %s", n, t) }

// use mostly takes a recent value, so that patterns find chains.
func (g *generator) use(t string) string {
	list := g.scope[t]
	if len(list) == 0 || g.IntN(7) == 0 {
		return g.constant(t)
	}
	name := list[len(list)-1-g.IntN(min(len(list), pick(g, []int{1, 3, 8, 40})))]
	g.unused = slices.DeleteFunc(g.unused, func(v value) bool { return v.name == name })
	return name
}

func (g *generator) uses(types []string) string {
	var names []string
	for _, t := range types {
		names = append(names, g.use(t))
	}
	return strings.Join(names, ", ")
}

func (g *generator) small(t string) string {
	if g.IntN(2) == 0 {
		return g.number(t, g.Int64N(4))
	}
	return g.op(t, "andi %s, %s : %s", g.use(t), g.number(t, 3), t)
}

// arithmetic writes one op on operands from operand. If safe is not set, it may be undefined for them.
func (g *generator) arithmetic(operand func(t string) string, safe bool) {
	i, f := pick(g, intTypes), pick(g, floatTypes)
	narrow := g.IntN(3)
	from, to := intTypes[narrow], intTypes[narrow+1+g.IntN(3-narrow)]
	switch n := g.IntN(24); {
	case n < 9:
		g.op(i, "%s %s, %s : %s", pick(g, totalOps), operand(i), operand(i), i)
	case n < 11 && safe:
		i = pick(g, intTypes[1:])
		g.op(i, "%s %s, %s : %s", pick(g, slices.Concat(divisions, shifts)), operand(i), g.op(i, "ori %s, %s : %s", g.small(i), g.number(i, 1), i), i)
	case n < 11:
		g.op(i, "%s %s, %s : %s", pick(g, slices.Concat(divisions, divisions, shifts)), operand(i), operand(i), i)
	case n < 14:
		g.op(f, "%s %s, %s : %s", pick(g, floatOps), operand(f), operand(f), f)
	case n == 14:
		g.op("i1", "cmpi %s, %s, %s : %s", pick(g, intTests), operand(i), operand(i), i)
	case n == 15:
		g.op("i1", "cmpf %s, %s, %s : %s", pick(g, floatTests), operand(f), operand(f), f)
	case n == 16:
		t := pick(g, allTypes)
		g.op(t, "select %s, %s, %s : %s", operand("i1"), operand(t), operand(t), t)
	case n == 17:
		g.op(to, "%s %s : %s to %s", pick(g, []string{"extsi", "extui"}), operand(from), from, to)
	case n == 18:
		g.op(from, "trunci %s : %s to %s", operand(to), to, from)
	case n == 19:
		if from, to = to, "index"; g.IntN(2) == 0 {
			from, to = to, from
		}
		g.op(to, "%s %s : %s to %s", pick(g, []string{"index_cast", "index_castui"}), operand(from), from, to)
	case n == 20 && !safe && g.IntN(2) == 0:
		g.op(to, "%s %s : %s to %s", pick(g, []string{"fptosi", "fptoui"}), operand(f), f, to)
	case n == 20:
		g.op(f, "%s %s : %s to %s", pick(g, []string{"sitofp", "uitofp"}), operand(to), to, f)
	case n == 21:
		g.op(f, "negf %s : %s", operand(f), f)
	case n == 22 && f == "f32":
		g.op("f64", "extf %s : f32 to f64", operand(f))
	case n == 22:
		g.op("f32", "truncf %s : f64 to f32", operand(f))
	default:
		x, y, name, second := operand(to), operand(to), pick(g, []string{"addui", "mului", "mulsi"}), ""
		results := g.fresh(to, to)
		if name == "addui" {
			results[1].typ, second = "i1", ", i1"
		}
		g.line("%s = arith.%s_extended %s, %s : %s%s", join(results, "N"), name, x, y, to, second)
		g.define(results...)
	}
}

// join spells each value by a pattern, in which N stands for its name and T for its type.
func join(values []value, pattern string) string {
	var parts []string
	for _, v := range values {
		parts = append(parts, strings.NewReplacer("N", v.name, "T", v.typ).Replace(pattern))
	}
	return strings.Join(parts, ", ")
}

// block writes about size ops that see args, and then lets end write the terminator.
func (g *generator) block(args []value, size, depth int, end func()) {
	outer, unused := map[string]int{}, g.unused
	for t, list := range g.scope {
		outer[t] = len(list)
	}
	g.unused = nil
	g.define(args...)
	for stop := g.ops + size; g.ops < stop; {
		switch n := g.IntN(40); {
		case n < 4 && depth < 3:
			g.control(depth + 1)
		case n == 4 && g.callees > 0 && depth == 0:
			operands, result := g.uses(allTypes), g.fresh("i32")[0]
			g.line("%s = func.call @f%d(%s) : (%s) -> i32", result.name, g.IntN(g.callees), operands, strings.Join(allTypes, ", "))
			g.define(result)
		case len(g.unused) > 6: // so that most of the program is live
			v := g.unused[0]
			if g.unused = g.unused[1:]; g.IntN(4) > 0 {
				g.line("func.call @observe_%s(%s) : (%[1]s) -> ()", v.typ, v.name)
			}
		default:
			g.arithmetic(g.use, true)
		}
	}
	end()
	for t := range g.scope {
		g.scope[t] = g.scope[t][:outer[t]]
	}
	g.unused = unused
}

func (g *generator) control(depth int) {
	var types []string
	for range 1 + g.IntN(3) {
		types = append(types, pick(g, allTypes))
	}
	results, args, list := g.fresh(types...), g.fresh(types...), strings.Join(types, ", ")
	names := join(results, "N")
	body := func(args []value) {
		g.block(args, g.IntN(12), depth, func() { g.line("scf.yield %s : %s", g.uses(types), list) })
	}
	assign := func() string {
		var pairs []string
		for _, arg := range args {
			pairs = append(pairs, arg.name+" = "+g.use(arg.typ))
		}
		return strings.Join(pairs, ", ")
	}
	switch n := g.IntN(12); {
	case n < 4:
		t, suffix := "index", ""
		if n == 0 {
			t, suffix = "i32", " : i32"
		}
		counter := g.fresh(t)
		g.line("%s = scf.for %s = %s to %s step %s iter_args(%s) -> (%s)%s {", names, counter[0].name, g.number(t, g.Int64N(3)-1), g.small(t), g.number(t, 1+g.Int64N(2)), assign(), list, suffix)
		body(append(counter, args...))
	case n < 7:
		g.line("%s = scf.if %s -> (%s) {", names, g.use("i1"), list)
		body(nil)
		g.line("} else {")
		body(nil)
	case n == 7:
		results = nil
		g.line("scf.if %s {", g.use("i1"))
		g.block(nil, g.IntN(6), depth, func() { g.line("func.call @observe_i32(%s) : (i32) -> ()", g.use("i32")) })
	case n == 8:
		counters, limit := g.fresh("i32", "i32", "i32"), g.small("i32")
		g.line("%s, %s = scf.while (%s = %s, %s) : (i32, %s) -> (i32, %[6]s) {", counters[0].name, names, counters[1].name, g.number("i32", 0), assign(), list)
		g.block(args, g.IntN(4), depth, func() {
			g.line("scf.condition(%s) %s, %s : i32, %s", g.op("i1", "cmpi slt, %s, %s : i32", counters[1].name, limit), counters[1].name, g.uses(types), list)
		})
		args = append(counters[2:], g.fresh(types...)...)
		g.line("} do {\n^bb0(%s):", join(args, "N: T"))
		g.block(args, g.IntN(8), depth, func() {
			g.line("scf.yield %s, %s : i32, %s", g.op("i32", "addi %s, %s : i32", args[0].name, g.number("i32", 1)), g.uses(types), list)
		})
	case n == 9:
		g.line("%s = scf.index_switch %s -> %s\ncase 0 {", names, g.small("index"), list)
		body(nil)
		g.line("}\ncase 2 {")
		body(nil)
		g.line("}\ndefault {")
		body(nil)
	case n == 10:
		g.line("%s = scf.execute_region -> (%s) {", names, list)
		body(nil)
	default:
		results, args = g.fresh("i32"), g.fresh("index", "i32", "i32")
		g.line("%s = scf.parallel (%s) = (%s) to (%s) step (%s) init (%s) -> i32 {", results[0].name, args[0].name, g.number("index", 0), g.small("index"), g.number("index", 1), g.use("i32"))
		g.block(args[:1], g.IntN(6), depth, func() {
			g.line("scf.reduce(%s : i32) {\n^bb0(%s):", g.use("i32"), join(args[1:], "N: T"))
			g.line("scf.reduce.return %s : i32\n}", g.op("i32", "addi %s : i32", join(args[1:], "N")))
		})
	}
	g.line("}")
	g.define(results...)
}

// program returns functions @f0, @f1, ... of about size ops each. Each takes a value of every type.
func (g *generator) program(functions, size int, calls bool) string {
	for _, t := range allTypes {
		g.line("func.func private @observe_%s(%[1]s)", t)
	}
	for i := range functions {
		g.names = 0
		args := g.fresh(allTypes...)
		g.line("func.func @f%d(%s) -> i32 {", i, join(args, "N: T"))
		g.block(args, size, 0, func() { g.line("return %s : i32\n}", g.use("i32")) })
		if calls {
			g.callees++
		}
	}
	return g.text.String()
}
