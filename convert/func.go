package convert

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// FuncPatterns returns the patterns that convert the signatures of func.func,
// func.call and func.return. [TypeConverter.Legal] is their Legality.
func FuncPatterns() []Pattern {
	retype := func(rw *Rewriter, op ir.Op) error {
		rw.Retype(op)
		return nil
	}
	return []Pattern{
		On("convert-signature", convertSignature),
		{Name: "convert-call", Op: fn.CallOp{}.OpName(), Rewrite: retype},
		{Name: "convert-return", Op: fn.ReturnOp{}.OpName(), Rewrite: retype},
	}
}

// FlowPattern returns the pattern that converts the values which branches and ops with
// an [ir.Edge] pass on, with the blocks' arguments. Patterns that name an op come before it.
func FlowPattern() Pattern {
	return Pattern{Name: "convert-flow", Rewrite: func(rw *Rewriter, op ir.Op) error {
		if !op.Def().Forwards() {
			return rewrite.Decline("it forwards no values")
		} else if rw.d.mode != each && rw.d.Types.Legal(op) {
			return rewrite.Decline("its types need no conversion")
		}
		rw.Retype(op)
		return nil
	}}
}

func convertSignature(rw *Rewriter, f fn.FuncOp) error {
	var inputs []ir.Type
	var inputCounts []int
	if entry := f.Entry(); entry.Valid() {
		inputCounts = rw.RetypeArgs(entry)
		inputs = entry.ArgTypes()
	} else {
		inputs, inputCounts = rw.convertTypes(f.Type().Inputs())
	}
	results, resultCounts := rw.convertTypes(f.Type().Results())
	rw.Retype(f.Op)
	f.SetType(rw.Context().FuncType(inputs, results))
	f.SetArgAttrs(spread(f.ArgAttrs, inputCounts))
	f.SetResultAttrs(spread(f.ResultAttrs, resultCounts))
	return nil
}

// convertTypes converts types that no value has, and says how many each has become.
func (rw *Rewriter) convertTypes(types []ir.Type) (converted []ir.Type, counts []int) {
	for _, t := range types {
		to, err := rw.d.Types.changes(t, ir.Value{})
		if rw.Fail(err); to == nil {
			to = []ir.Type{t}
		}
		converted, counts = append(converted, to...), append(counts, len(to))
	}
	return converted, counts
}

// spread gives each converted parameter the attributes of the one that it comes from.
func spread(attrs func(i int) *ir.DictAttr, counts []int) []*ir.DictAttr {
	var dicts []*ir.DictAttr
	for i, n := range counts {
		dicts = append(dicts, slices.Repeat([]*ir.DictAttr{attrs(i)}, n)...)
	}
	return dicts
}
