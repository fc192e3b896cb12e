package stablehlo

import (
	"cmp"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// typedFFI is the api_version whose backend_config is a dictionary.
const typedFFI = 4

func callHasEffects(op ir.Op) bool { return CustomCallOp{op}.HasSideEffect() }

func isLayout(a ir.Attr) bool {
	dense, ok := a.(*ir.DenseAttr)
	return ok && dense.Type().Rank() == 1 && is[*ir.IndexType](dense.Type().Elem())
}

func (op CustomCallOp) verify() error {
	version, config := op.APIVersion(), op.BackendConfig()
	_, isDict := config.(*ir.DictAttr)
	_, isText := config.(*ir.StringAttr)
	return cmp.Or(
		spec.Require("", 0 <= version && version <= typedFFI, "api_version must be 0 to 4"),
		spec.Require("", config == nil || isDict && version == typedFFI || isText && version != typedFFI,
			"backend_config must be a dictionary if api_version is 4, and a string otherwise"),
		op.verifyLayouts(),
		op.verifyAliases(),
	)
}

func (op CustomCallOp) verifyLayouts() error {
	operands, results := ir.AttrOf[*ir.ArrayAttr](op.Op, "operand_layouts"), ir.AttrOf[*ir.ArrayAttr](op.Op, "result_layouts")
	if operands == nil || results == nil {
		return spec.Require("", operands == results, "operand_layouts and result_layouts must both be given, or neither")
	}
	types := op.ResultTypes()
	if len(types) == 1 && is[*ir.TupleType](types[0]) {
		types = types[0].(*ir.TupleType).Elems()
	}
	return cmp.Or(verifyLayouts("operand_layouts", operands.Elems(), op.OperandTypes()), verifyLayouts("result_layouts", results.Elems(), types))
}

func verifyLayouts(name string, layouts []ir.Attr, types []ir.Type) error {
	if err := spec.Len("", name, layouts, len(types)); err != nil {
		return err
	}
	for i, t := range types {
		layout, rank := layouts[i].(*ir.DenseAttr), 0
		switch t := t.(type) {
		case *ir.TupleType:
			return spec.Errorf("", "%s cannot describe the tuple %s", name, t)
		case ir.ShapedType:
			if rank = t.Rank(); !t.Ranked() {
				continue
			}
		}
		if layout.Type().Dim(0) != int64(rank) || cmp.Or(spec.InRange("", name, rank, layout.Ints()...), spec.Unique("", name, layout.Ints())) != nil {
			return spec.Errorf("", "entry %d of %s must be a permutation of the %d dimensions of %s", i, name, rank, t)
		}
	}
	return nil
}

func (op CustomCallOp) verifyAliases() error {
	for _, alias := range op.OutputOperandAliases() {
		if alias.OperandIndex < 0 || alias.OperandIndex >= int64(op.NumOperands()) {
			return spec.Errorf("", "an alias names operand %d, but there are %d", alias.OperandIndex, op.NumOperands())
		}
		operand := tuplePart(op.Operand(int(alias.OperandIndex)).Type(), alias.OperandTupleIndices)
		switch output := op.outputPart(alias.OutputTupleIndices); {
		case operand == nil:
			return spec.Errorf("", "an alias names part %s of operand %d, which has none", spec.List(alias.OperandTupleIndices), alias.OperandIndex)
		case output == nil:
			return spec.Errorf("", "an alias names part %s of the results, which have none", spec.List(alias.OutputTupleIndices))
		case operand != output:
			return spec.Errorf("", "an alias joins %s and %s, which must be one type", operand, output)
		}
	}
	return nil
}

// outputPart is tuplePart for the results, which count as a tuple if there are several.
func (op CustomCallOp) outputPart(path []int64) ir.Type {
	switch n := int64(op.NumResults()); {
	case n == 1:
		return tuplePart(op.Result(0).Type(), path)
	case len(path) == 0:
		return op.Context().TupleType(op.ResultTypes())
	case path[0] < 0 || path[0] >= n:
		return nil
	}
	return tuplePart(op.Result(int(path[0])).Type(), path[1:])
}

// tuplePart follows indices into nested tuples, and returns nil if they lead nowhere.
func tuplePart(t ir.Type, path []int64) ir.Type {
	for _, i := range path {
		tuple, ok := t.(*ir.TupleType)
		if !ok || i < 0 || i >= int64(len(tuple.Elems())) {
			return nil
		}
		t = tuple.Elems()[i]
	}
	return t
}
