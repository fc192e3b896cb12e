package scf_test

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/cf"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A machine runs scalar programs in Go's own arithmetic, which shares nothing with the folds. A value is its bits.
type machine struct {
	values    map[ir.Value]uint64
	observed  []uint64 // what calls of declared functions were given
	undefined bool
}

func run(f fn.FuncOp, args ...uint64) (outputs []uint64, defined bool) {
	m := &machine{values: map[ir.Value]uint64{}}
	results := m.region(f.Region(0), args)
	return append(m.observed, results...), !m.undefined
}

func (m *machine) get(values []ir.Value) (list []uint64) {
	for _, v := range values {
		list = append(list, m.values[v])
	}
	return list
}

func (m *machine) set(values []ir.Value, list []uint64) {
	for i, v := range values {
		m.values[v] = list[i] << (64 - ir.BitWidth(v.Type())) >> (64 - ir.BitWidth(v.Type()))
	}
}

func (m *machine) region(r ir.Region, args []uint64) []uint64 {
	for b := r.Entry(); b.Valid(); {
		m.set(b.Args(), args)
		for op := b.First(); op != b.Last(); op = op.Next() {
			m.set(op.Results(), m.op(op, m.get(op.Operands())))
		}
		last, taken := b.Last(), 0
		switch last.Name() {
		case "cf.br":
		case "cf.cond_br":
			taken = 1 - int(m.values[last.Operand(0)])
		case "cf.switch":
			_, cases := cf.SwitchOp{Op: last}.Cases()
			taken = 1 + slices.IndexFunc(cases, func(k cf.Case) bool { return k.Value.Uint64() == m.values[last.Operand(0)] })
		default:
			return m.get(last.Operands())
		}
		b, args = last.Successor(taken), m.get(last.SuccessorOperands(taken))
	}
	return nil
}

func signed(x uint64, t ir.Type) int64 { return int64(x<<(64-ir.BitWidth(t))) >> (64 - ir.BitWidth(t)) }

func (m *machine) op(op ir.Op, x []uint64) []uint64 {
	switch op.Name() {
	case "func.call":
		if callee := (fn.CallOp{Op: op}).Callee(); callee.Entry().Valid() {
			return m.region(callee.Region(0), x)
		}
		m.observed = append(m.observed, x...)
		return nil
	case "scf.for":
		t, carried := op.Operand(0).Type(), x[3:]
		for i := signed(x[0], t); i < signed(x[1], t); i += signed(x[2], t) {
			carried = m.region(op.Region(0), append([]uint64{uint64(i)}, carried...))
		}
		return carried
	case "scf.parallel": // of one dimension and one value
		sum := x[3:]
		for i := int64(x[0]); i < int64(x[1]); i += int64(x[2]) {
			sum = m.region(op.Region(0).Entry().Last().Region(0), append(sum[:1:1], m.region(op.Region(0), []uint64{uint64(i)})...))
		}
		return sum
	case "scf.while":
		for x = m.region(op.Region(0), x); x[0] != 0; {
			x = m.region(op.Region(0), m.region(op.Region(1), x[1:]))
		}
		return x[1:]
	case "scf.if":
		return m.region(op.Region(1-int(x[0])), nil)
	case "scf.index_switch":
		return m.region(op.Region(1+slices.Index(ir.AttrOf[*ir.DenseArrayAttr](op, "cases").Values(), int64(x[0]))), nil)
	case "scf.execute_region":
		return m.region(op.Region(0), nil)
	case "arith.constant":
		switch a := op.Attr("value").(type) {
		case *ir.IntAttr:
			return []uint64{uint64(a.Value())}
		case *ir.FloatAttr:
			return []uint64{fromFloat(a.Value(), a.Type())}
		}
		return []uint64{bit(ir.AttrOf[*ir.BoolAttr](op, "value").Value())}
	case "arith.select":
		return []uint64{x[2-x[0]]}
	}
	name := strings.TrimPrefix(op.Name(), "arith.")
	if _, isFloat := op.Operand(0).Type().(*ir.FloatType); isFloat {
		return []uint64{m.float(op, name, toFloat(x[0], op.Operand(0).Type()), toFloat(x[len(x)-1], op.Operand(0).Type()))}
	}
	low, high := m.integer(op, name, x[0], x[len(x)-1])
	return []uint64{low, high}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func toFloat(x uint64, t ir.Type) float64 {
	if ir.BitWidth(t) == 32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

// fromFloat makes all NaNs alike.
func fromFloat(v float64, t ir.Type) uint64 {
	if math.IsNaN(v) {
		v = math.Float64frombits(0x7FF8 << 48)
	}
	if ir.BitWidth(t) == 32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

func predicate(op ir.Op) int64 { return ir.AttrOf[*ir.IntAttr](op, "predicate").Value() }

func (m *machine) integer(op ir.Op, name string, x, y uint64) (low, high uint64) {
	t, to := op.Operand(0).Type(), op.Result(0).Type()
	a, b, width := signed(x, t), signed(y, t), uint64(ir.BitWidth(t))
	overflows := strings.HasSuffix(name, "divsi") && b == -1 && a == -1<<(width-1)
	if (strings.Contains(name, "div") || strings.HasPrefix(name, "rem")) && (y == 0 || overflows) || strings.HasPrefix(name, "sh") && y >= width {
		m.undefined = true
		return 0, 0
	}
	switch name {
	case "addi", "addui_extended":
		return x + y, bit((x+y)<<(64-width) < x<<(64-width))
	case "subi":
		return x - y, 0
	case "muli", "mului_extended":
		high, _ = bits.Mul64(x<<(64-width), y)
		return x * y, high
	case "mulsi_extended":
		high, _ = bits.Mul64(x<<(64-width), y)
		return x * y, high - bit(a < 0)*y - bit(b < 0)*x
	case "divsi":
		return uint64(a / b), 0
	case "ceildivsi":
		return uint64(a/b) + bit(a%b != 0 && (a < 0) == (b < 0)), 0
	case "floordivsi":
		return uint64(a/b) - bit(a%b != 0 && (a < 0) != (b < 0)), 0
	case "divui":
		return x / y, 0
	case "ceildivui":
		return x/y + bit(x%y != 0), 0
	case "remsi":
		return uint64(a % b), 0
	case "remui":
		return x % y, 0
	case "cmpi":
		return bit([]bool{x == y, x != y, a < b, a <= b, a > b, a >= b, x < y, x <= y, x > y, x >= y}[predicate(op)]), 0
	case "sitofp":
		return cmp.Or(bit(ir.BitWidth(to) == 32)*uint64(math.Float32bits(float32(a))), math.Float64bits(float64(a))), 0
	case "uitofp":
		return cmp.Or(bit(ir.BitWidth(to) == 32)*uint64(math.Float32bits(float32(x))), math.Float64bits(float64(x))), 0
	}
	result, ok := map[string]uint64{
		"andi": x & y, "ori": x | y, "xori": x ^ y, "shli": x << y, "shrui": x >> y, "shrsi": uint64(a >> y),
		"maxsi": uint64(max(a, b)), "minsi": uint64(min(a, b)), "maxui": max(x, y), "minui": min(x, y),
		"extsi": uint64(a), "index_cast": uint64(a), "extui": x, "index_castui": x, "trunci": x,
	}[name]
	if !ok {
		panic("the machine lacks " + name)
	}
	return result, 0
}

func (m *machine) float(op ir.Op, name string, x, y float64) uint64 {
	to := op.Result(0).Type()
	number := func(v, other float64) float64 {
		if math.IsNaN(v) {
			return other
		}
		return v
	}
	switch limit := math.Ldexp(1, ir.BitWidth(to)); name {
	case "cmpf":
		ordered := !math.IsNaN(x) && !math.IsNaN(y)
		return bit([]bool{
			false, x == y, x > y, x >= y, x < y, x <= y, x < y || x > y, ordered,
			!(x < y || x > y), !(x <= y), !(x < y), !(x >= y), !(x > y), x != y, !ordered, true,
		}[predicate(op)])
	case "fptosi":
		m.undefined = m.undefined || !(math.Trunc(x) >= -limit/2 && x < limit/2)
		return uint64(int64(x))
	case "fptoui":
		m.undefined = m.undefined || !(x > -1 && x < limit)
		return uint64(math.Abs(x))
	}
	results := map[string]float64{
		"addf": x + y, "subf": x - y, "mulf": x * y, "divf": x / y, "remf": math.Mod(x, y), "negf": -x, "extf": x, "truncf": x,
		"maximumf": max(x, y), "minimumf": min(x, y), "maxnumf": max(number(x, y), number(y, x)), "minnumf": min(number(x, y), number(y, x)),
	}
	if a, b := float32(x), float32(y); ir.BitWidth(op.Operand(0).Type()) == 32 {
		results["addf"], results["subf"], results["mulf"], results["divf"] = float64(a+b), float64(a-b), float64(a*b), float64(a/b)
	}
	result, ok := results[name]
	if !ok {
		panic("the machine lacks " + name)
	}
	return fromFloat(result, to)
}
