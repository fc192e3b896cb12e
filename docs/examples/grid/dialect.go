package main

import (
	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

//go:generate go tool opgen dialect()

// A gridType is !grid.of<4x8xf32>: memory that holds a number in each cell.
type gridType struct {
	ir.TypeBase
	shape []int64
	elem  ir.Type
}

func (t *gridType) Print(p *ir.Printer) { p.Text("!grid.of<").Dims(t.shape).Type(t.elem).Text(">") }

func parseType(p *ir.Parser, mnemonic string) ir.Type {
	if mnemonic != "of" {
		return nil
	}
	p.Expect("<")
	t := &gridType{shape: p.Dims(), elem: p.Type()}
	p.Expect(">")
	return ir.InternType(p.Context(), t)
}

func dialect() *ir.Dialect {
	grid := ir.ValueDef{Name: "grid", Kind: &ir.TypeKind{Name: "a grid", Match: func(t ir.Type) bool { _, ok := t.(*gridType); return ok }}}
	ops := []*ir.OpDef{{
		Name: "grid.new", Summary: "a grid of zeros", Effects: ir.Allocates,
		Results: []ir.ValueDef{grid}, Format: "attr-dict `:` type($grid)",
	}, {
		Name: "grid.sum", Summary: "the sum of the cells", Effects: ir.Reads,
		Operands: []ir.ValueDef{grid}, Results: []ir.ValueDef{{Name: "sum"}}, Format: "$grid attr-dict `:` type($grid)",
		Infer: func(op ir.Op) ([]ir.Type, error) { return []ir.Type{op.Operand(0).Type().(*gridType).elem}, nil },
	}, {
		Name: "grid.fill", Summary: "sets the cells in a box", Effects: ir.Writes,
		Operands: []ir.ValueDef{grid, {Name: "from", Variadic: true}, {Name: "to", Variadic: true}, {Name: "value", Optional: true}},
		Props:    []ir.PropDef{{Name: "wrap", Kind: ir.UnitKind(), Optional: true}, {Name: "stride", Kind: ir.IntKind(64), Default: "1 : i64"}},
		Format:   "$grid oilist(`from` $from | `to` $to | `with` $value | `wrap` $wrap) prop-dict attr-dict `:` type($grid)",
	}, {
		Name: "grid.loop", Summary: "repeats its body, as often as the runtime chooses", Traits: ir.Pure | ir.SingleBlock,
		Operands: []ir.ValueDef{{Name: "inits", Variadic: true, Forwarded: true}},
		Results:  []ir.ValueDef{{Name: "results", Variadic: true}}, Regions: []ir.RegionDef{{Name: "body"}},
		Flow:   []ir.Edge{{From: ir.Outside, To: 0}, {From: 0, To: 0}, {From: 0, To: ir.Outside}},
		Format: "$inits $body attr-dict `:` functional-type($inits, results)",
	}, {
		Name: "grid.next", Summary: "ends a trip", Traits: ir.Pure | ir.Terminator,
		Operands: []ir.ValueDef{{Name: "values", Variadic: true, Forwarded: true}}, Format: "attr-dict ($values^ `:` type($values))?",
	}}
	return &ir.Dialect{
		Name: "grid", Ops: format.MustCompile(ops, nil), ParseType: parseType,
		Extensions: []ir.Extension{rewrite.Canonicalizations(patterns)},
	}
}
