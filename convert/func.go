package convert

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// FuncPatterns returns the patterns that convert the signatures of func.func,
// func.call and func.return. [TypeConverter.Legal] is their Legality.
func FuncPatterns() []Pattern {
	retype := func(rw *Rewriter, op ir.Op) error {
		rw.Retype(op)
		return nil
	}
	return []Pattern{
		{Name: "convert-signature", Op: "func.func", Rewrite: convertSignature},
		{Name: "convert-call", Op: "func.call", Rewrite: retype},
		{Name: "convert-return", Op: "func.return", Rewrite: retype},
	}
}

const signatureAttr = "function_type"

// signature is the type of a function, and nil for any other op.
func signature(op ir.Op) *ir.FuncType {
	if a := ir.AttrOf[*ir.TypeAttr](op, signatureAttr); a != nil {
		sig, _ := a.Value().(*ir.FuncType)
		return sig
	}
	return nil
}

// body is the entry block of a function, or the zero Block for a declaration.
func body(op ir.Op) ir.Block {
	if op.NumRegions() == 0 {
		return ir.Block{}
	}
	return op.Region(0).Entry()
}

func convertSignature(rw *Rewriter, f ir.Op) error {
	sig := signature(f)
	var inputs []ir.Type
	var inputCounts []int
	if entry := body(f); entry.Valid() {
		inputCounts = rw.RetypeArgs(entry)
		inputs = entry.ArgTypes()
	} else {
		inputs, inputCounts = rw.convertTypes(sig.Inputs())
	}
	results, resultCounts := rw.convertTypes(sig.Results())
	rw.Retype(f)
	c := rw.Context()
	f.SetAttr(signatureAttr, c.TypeAttr(c.FuncType(inputs, results)))
	spread(f, "arg_attrs", inputCounts)
	spread(f, "res_attrs", resultCounts)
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
func spread(f ir.Op, name string, counts []int) {
	old := ir.AttrOf[*ir.ArrayAttr](f, name)
	if old == nil {
		return
	}
	var dicts []ir.Attr
	for i, dict := range old.Elems() {
		dicts = append(dicts, slices.Repeat([]ir.Attr{dict}, counts[i])...)
	}
	f.SetAttr(name, f.Context().ArrayAttr(dicts))
}
