// Package scf is MLIR's scf dialect: loops and conditionals that hold their bodies
// as regions, and their lowering to branches. It uses only the public API of the engine.
package scf

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

//go:generate go tool opgen --rare=unsignedCmp,no_inline,mapping --names=forall.in_parallel=InParallel Dialect()

const (
	yieldName      = "scf.yield"
	conditionName  = "scf.condition"
	reduceName     = "scf.reduce"
	inParallelName = "scf.forall.in_parallel"
	unsignedProp   = "unsignedCmp"
)

func kind(name string, match func(ir.Type) bool) *ir.TypeKind {
	return &ir.TypeKind{Name: name, Match: match}
}

func isIndex(t ir.Type) bool {
	_, ok := t.(*ir.IndexType)
	return ok
}

func passed(name string) ir.ValueDef { return ir.ValueDef{Name: name, Variadic: true, Forwarded: true} }

func flag(name string) ir.PropDef { return ir.PropDef{Name: name, Kind: ir.UnitKind(), Optional: true} }

// Dialect returns the scf dialect. Its patterns build ops of arith, and its lowering those of cf too.
func Dialect() *ir.Dialect {
	const outside, structured = ir.Outside, ir.Pure | ir.SingleBlock
	boolean, index := kind("an i1", ir.IsBool), kind("an index", isIndex)
	counter := kind("a signless integer or an index", func(t ir.Type) bool {
		i, ok := t.(*ir.IntType)
		return ok && i.Signless() || isIndex(t)
	})
	results := []ir.ValueDef{{Name: "results", Variadic: true}}
	either := []ir.Edge{{From: outside, To: 0}, {From: outside, To: 1}, {From: 0, To: outside}, {From: 1, To: outside}}
	ops := []*ir.OpDef{{
		Name: "scf.for", Summary: "a loop that counts from a lower bound up to an upper one, and carries values along", Traits: structured,
		Operands: []ir.ValueDef{{Name: "lower_bound", Kind: counter}, {Name: "upper_bound", Kind: counter}, {Name: "step", Kind: counter}, passed("inits")},
		Results:  results, Props: []ir.PropDef{flag(unsignedProp)}, Regions: []ir.RegionDef{{Name: "body", OwnArgs: 1}},
		Flow:  []ir.Edge{{From: outside, To: 0}, {From: outside, To: outside}, {From: 0, To: 0}, {From: 0, To: outside}},
		Parse: parseFor, Print: printFor, Verify: verifyFor,
		Speculatable: func(op ir.Op) bool { // a longer step might wrap around for ever
			step, _ := arith.IntValue(op.Operand(2))
			return step == 1
		},
	}, {
		Name: "scf.if", Summary: "one of two regions, by a condition", Traits: structured,
		Operands: []ir.ValueDef{{Name: "condition", Kind: boolean}}, Results: results,
		Regions: []ir.RegionDef{{Name: "then"}, {Name: "else", Optional: true}}, Flow: either,
		Parse: parseIf, Print: printIf, Verify: verifyIf,
	}, {
		Name: "scf.while", Summary: "a loop whose first region decides whether its second runs", Traits: structured,
		Operands: []ir.ValueDef{passed("inits")}, Results: results, Regions: []ir.RegionDef{{Name: "before"}, {Name: "after"}},
		Flow:  []ir.Edge{{From: outside, To: 0}, {From: 0, To: 1}, {From: 0, To: outside}, {From: 1, To: 0}},
		Parse: parseWhile, Print: printWhile, Speculatable: never,
		Verify: func(op ir.Op) error {
			return errors.Join(endsIn(op.Region(0), conditionName), endsIn(op.Region(1), yieldName))
		},
	}, {
		Name: "scf.execute_region", Summary: "a region that runs once, and may have several blocks", Traits: ir.Pure,
		Results: results, Props: []ir.PropDef{flag("no_inline")}, Regions: []ir.RegionDef{{Name: "body"}},
		Flow:  []ir.Edge{{From: outside, To: 0}, {From: 0, To: outside}},
		Parse: parseExecuteRegion, Print: printExecuteRegion, Verify: verifyExecuteRegion, Speculatable: never,
	}, {
		Name: "scf.index_switch", Summary: "the region for an index's value, or else the first", Traits: structured,
		Operands: []ir.ValueDef{{Name: "flag", Kind: index}}, Results: results, Props: []ir.PropDef{{Name: "cases", Kind: ir.I64ArrayKind()}},
		Regions: []ir.RegionDef{{Name: "default_region"}, {Name: "case_regions", Variadic: true}}, Flow: either,
		Parse: parseIndexSwitch, Print: printIndexSwitch, Verify: verifyIndexSwitch,
	}, {
		Name: yieldName, Summary: "the values that a region gives", Traits: ir.Pure | ir.Terminator | ir.Standalone,
		Operands: []ir.ValueDef{passed("values")}, Format: "attr-dict ($values^ `:` type($values))?",
		Verify: inside("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"),
	}, {
		Name: conditionName, Summary: "whether a while loop goes on, and with which values", Traits: ir.Pure | ir.Terminator | ir.Standalone,
		Operands: []ir.ValueDef{{Name: "condition", Kind: boolean}, passed("args")},
		Format:   "`(` $condition `)` attr-dict ($args^ `:` type($args))?", Verify: inside("scf.while"),
	}}
	return &ir.Dialect{
		Name: "scf", Ops: format.OnDemand(append(ops, parallelOps()...), nil),
		Extensions: []ir.Extension{rewrite.Canonicalizations(patterns), encoding()},
	}
}

func never(ir.Op) bool { return false }

// allArgs is the OwnArgs of a region to which nothing is passed.
const allArgs = math.MaxInt

func inside(parents ...string) func(ir.Op) error {
	return func(op ir.Op) error {
		if !slices.Contains(parents, op.Parent().Name()) {
			return fmt.Errorf("cannot end a region of %s", op.Parent().Name())
		}
		return nil
	}
}

// endsIn checks the terminator of a region that has at most one block.
func endsIn(r ir.Region, name string) error {
	if b := r.Entry(); b.Valid() && b.Last().Name() != name {
		return fmt.Errorf("region %d must end in %s, not %s", r.Index(), name, b.Last().Name())
	}
	return nil
}

func verifyFor(op ir.Op) error {
	t, body := op.Operand(0).Type(), op.Region(0).Entry()
	if op.Operand(1).Type() != t || op.Operand(2).Type() != t || body.NumArgs() == 0 || body.Arg(0).Type() != t {
		return errors.New("its bounds, its step and the first argument of its body must have one type")
	}
	return endsIn(op.Region(0), yieldName)
}

func verifyIf(op ir.Op) error {
	if op.NumResults() > 0 && op.Region(1).NumBlocks() == 0 {
		return errors.New("has results, so it needs an else region")
	}
	return errors.Join(endsIn(op.Region(0), yieldName), endsIn(op.Region(1), yieldName))
}

func verifyExecuteRegion(op ir.Op) error {
	if op.Region(0).NumBlocks() == 0 {
		return errors.New("its region needs a block")
	}
	return nil
}

func casesOf(op ir.Op) []int64 { return ir.AttrOf[*ir.DenseArrayAttr](op, "cases").Values() }

func verifyIndexSwitch(op ir.Op) error {
	cases := casesOf(op)
	if len(cases) != op.NumRegions()-1 {
		return fmt.Errorf("has %d cases, but %d regions for them", len(cases), op.NumRegions()-1)
	} else if len(slices.Compact(slices.Sorted(slices.Values(cases)))) != len(cases) {
		return errors.New("two of its cases have the same value")
	}
	for _, r := range op.Regions() {
		if err := endsIn(r, yieldName); err != nil {
			return err
		}
	}
	return nil
}

// Block returns a region of one block with arguments of the given types, which body fills and ends.
func Block(b *ir.Builder, args []ir.Type, body func(b *ir.Builder, args []ir.Value)) ir.Region {
	r := b.Module().NewRegion()
	block := r.AddBlock(nil)
	for _, t := range args {
		block.AddArg(t, b.Loc)
	}
	body(b.In(block), block.Args())
	return r
}
