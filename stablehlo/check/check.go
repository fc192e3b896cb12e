// Package check holds the ops with which StableHLO programs test themselves
// under an interpreter: the dialect check, whose ops compare values, and the
// dialect interpreter, whose run_parallel starts several processes.
//
// Every op has side effects, so that no pass removes it.
package check

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

type props = []ir.PropDef

// Dialect returns the check dialect, for an [ir.Registry].
func Dialect() *ir.Dialect {
	tensor := spec.Any.Ranked()
	one, two := syntax.Each(tensor, "lhs"), syntax.Each(tensor, "lhs", "rhs")
	value, tolerance := syntax.Required("value", spec.Elements()), syntax.Optional("tolerance", syntax.FloatKind(64))
	counted := &ir.AttrKind{
		Name:  "a count",
		Match: func(a ir.Attr) bool { n, ok := a.(*ir.IntAttr); return ok && n.Value() >= 0 },
		Parse: func(p *ir.Parser) ir.Attr { return count(p.Context(), p.Int()) },
		Print: func(p *ir.Printer, a ir.Attr) { p.Int(prop.Value[int64](a)) },
	}
	return &ir.Dialect{Name: "check", Ops: format.OnDemand([]*ir.OpDef{{
		Name: "check.expect_almost_eq", Summary: "a demand that elements differ by at most a tolerance", Traits: ir.SameTypes,
		Operands: two, Props: props{tolerance},
		Format: "$lhs `,` $rhs (`,` `tolerance` `=` $tolerance^)? attr-dict `:` type($lhs)",
	}, {
		Name: "check.expect_almost_eq_const", Summary: "an expect_almost_eq against given elements",
		Operands: one, Props: props{value, tolerance}, Format: "$lhs `,` $value attr-dict", Verify: verifyValue,
	}, {
		Name: "check.expect_close", Summary: "a demand that floats differ by a number of units in the last place that is within a range",
		Operands: syntax.Each((spec.Float | spec.Complex).Ranked(), "actual", "expected"),
		Props:    props{syntax.Optional("min_ulp_difference", counted), syntax.Optional("max_ulp_difference", counted)},
		Format:   "$actual `,` $expected `` custom<Ulps>($max_ulp_difference, $min_ulp_difference) attr-dict `:` type($actual) `,` type($expected)",
		Verify: func(op ir.Op) error {
			_, err := spec.SameType("", "the operands", op.Operands()...)
			return err
		},
	}, {
		Name: "check.expect_eq", Summary: "a demand that elements are equal", Traits: ir.SameTypes,
		Operands: two, Format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
	}, {
		Name: "check.expect_eq_const", Summary: "an expect_eq against given elements",
		Operands: one, Props: props{value}, Format: "$lhs `,` $value attr-dict", Verify: verifyValue,
	}, {
		Name: "check.expect_serialized_eq", Summary: "an expect_eq against what a probe has saved",
		Operands: syntax.Each(tensor, "expected"), Props: props{syntax.Required("probe_id", ir.StringKind()), syntax.Optional("iteration", counted)},
		Format: "$expected `,` `probe_id` `=` $probe_id (`,` `iter` `=` $iteration^)? attr-dict `:` type($expected)",
	}}, map[string]format.Directive{"Ulps": {Parse: parseUlps, Print: printUlps}})}
}

// InterpreterDialect returns the interpreter dialect, for an [ir.Registry].
func InterpreterDialect() *ir.Dialect {
	symbols, tensor := ir.ArrayKind(ir.SymbolRefKind()), spec.Any.Ranked()
	ops := format.OnDemand([]*ir.OpDef{{
		Name: "interpreter.print", Summary: "a request to show the input",
		Operands: syntax.Each(tensor, "input"), Format: "$input attr-dict `:` type($input)",
	}, {
		Name: "interpreter.probe", Summary: "the input, with a request to save it under a name", Traits: ir.SameTypes,
		Operands: syntax.Each(tensor, "input"), Results: syntax.Each(tensor, "result"), Props: props{syntax.Required("probe_id", ir.StringKind())},
		Format: "$input `,` `probe_id` `=` $probe_id attr-dict `:` type($result)",
	}, {
		Name: "interpreter.run_parallel", Summary: "functions run as a grid of replicas by partitions, with their operands and results in that order",
		Operands: []ir.ValueDef{syntax.Many("inputs", nil)}, Results: []ir.ValueDef{syntax.Many("results", nil)},
		Props:  props{syntax.Required("programs", ir.ArrayKind(symbols)), syntax.Optional("infeed", symbols)},
		Verify: verifyRunParallel,
	}}, nil)
	ops[0].Print = nil // Shardy's tools lack this dialect, and know the op in the generic form only
	return &ir.Dialect{Name: "interpreter", Ops: ops}
}

func count(c *ir.Context, n int64) ir.Attr { return c.IntAttr(c.UintType(64), n) }

func ulpKeys() []string { return []string{"max_ulp_difference", "min_ulp_difference"} }

func parseUlps(p *ir.Parser, s []format.Slot) {
	for seen := make([]bool, len(s)); p.Accept(","); {
		i := syntax.ParseKey(p, ulpKeys(), seen)
		s[i].Attr = count(p.Context(), p.Int())
	}
}

func printUlps(p *ir.Printer, a format.Args) {
	for i, key := range ulpKeys() {
		if n := a.Attr(i); n != nil {
			p.Text(", ").Text(key).Text(" = ").Int(prop.Value[int64](n))
		}
	}
}

func verifyValue(op ir.Op) error {
	types, _ := spec.OfValue(op)
	if t := op.Operand(0).Type(); !spec.Compatible(t, types[0]) {
		return spec.Errorf("", "compares %s with elements of type %s", t, types[0])
	}
	return nil
}

func verifyRunParallel(op ir.Op) error {
	grid := prop.List(op.Props().Get("programs"), prop.SymbolNames)
	if len(grid) == 0 || len(grid[0]) == 0 || slices.ContainsFunc(grid, func(row []string) bool { return len(row) != len(grid[0]) }) {
		return spec.Errorf("", "programs must list one or more replicas, all with one positive number of partitions")
	}
	programs := slices.Concat(grid...)
	inputs, results := 0, 0
	for i, name := range append(programs, prop.SymbolNames(op.Props().Get("infeed"))...) {
		f, ok := ir.As[fn.FuncOp](op.LookupSymbol(name))
		switch {
		case !ok:
			return spec.Errorf("", "@%s is no function of this module", name)
		case i < len(programs):
			inputs, results = inputs+len(f.Type().Inputs()), results+len(f.Type().Results())
		case len(f.Type().Inputs()) > 0:
			return spec.Errorf("", "@%s fills the infeed queue, so it cannot take arguments", name)
		}
	}
	if inputs != op.NumOperands() || results != op.NumResults() {
		return spec.Errorf("", "the programs together take %d values and return %d, not %d and %d", inputs, results, op.NumOperands(), op.NumResults())
	}
	return nil
}
