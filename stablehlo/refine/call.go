package refine

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// A variant is a function as it is for certain arguments.
type variant struct {
	fn.FuncOp
	name  string  // of the original
	users []ir.Op // that name it in their callee or decomposition
}

type variantKey struct {
	original  fn.FuncOp
	types     *ir.TupleType
	constants *ir.ArrayAttr
}

// call refines an op that runs the function which its property prop names.
func (r *refiner) call(op ir.Op, prop string) error {
	callee, ok := ir.As[fn.FuncOp](op.LookupSymbol(ir.AttrOf[*ir.SymbolRefAttr](op, prop).Name()))
	if !ok || callee.Region(0).NumBlocks() == 0 {
		return nil
	}
	isCall := prop == "callee"
	constants, operands := make([]*ir.DenseAttr, op.NumOperands()), []ir.Value(nil)
	for i, v := range op.Operands() {
		// JAX marks only some of the arguments that it passes sizes in, so any constant scalar may be one.
		if c := constant(v); isCall && c != nil && c.Type().Rank() == 0 && !r.active[callee] {
			constants[i] = c
		} else {
			operands = append(operands, v)
		}
	}
	v, err := r.variant(op, callee, op.OperandTypes(), constants)
	if err != nil {
		return err
	}
	if len(operands) < op.NumOperands() {
		op.SetOperands(operands)
		op.SetAttr("arg_attrs", nil)
	}
	op.SetAttr(prop, op.Context().SymbolRefAttr(v.SymbolName()))
	v.users = append(v.users, op)
	for i, t := range v.Type().Results() {
		op.Result(i).SetType(t)
	}
	if isCall && v.Region(0).NumBlocks() == 1 && !r.active[callee] {
		forwardConstants(op, v.Entry())
	}
	return nil
}

// forwardConstants gives the users of a call the sizes that its callee's body returns, and erases it if the body does no more.
func forwardConstants(call ir.Op, body ir.Block) {
	for i, v := range body.Last().Operands() {
		if c := constant(v); c != nil && call.Result(i).Used() {
			call.Result(i).ReplaceUses(stablehlo.Constant(ir.NewBuilder(ir.Before(call), call.Loc()), c))
		}
	}
	for op := range body.Ops() {
		if !op.Is(ir.ConstantLike | ir.Terminator) {
			return
		}
	}
	if !call.Used() {
		call.Erase()
	}
}

// variant returns f refined for arguments of the given types, less those that are constants. It is f itself if those say nothing new.
func (r *refiner) variant(user ir.Op, f fn.FuncOp, types []ir.Type, constants []*ir.DenseAttr) (*variant, error) {
	c := f.Context()
	known := slices.Repeat([]ir.Attr{c.UnitAttr()}, len(types))
	same := slices.Equal(types, f.Type().Inputs())
	for i, value := range constants {
		if value != nil {
			known[i], same = value, false
		}
	}
	key := variantKey{f, c.TupleType(types), c.ArrayAttr(known)}
	switch v := r.variants[key]; {
	case v != nil:
		return v, nil
	case r.active[f] && !same:
		return nil, user.Errorf("@%s calls itself with other shapes, so they cannot be refined; write it as a loop", f.SymbolName())
	case f.Module().NumOpIDs() > ir.MaxExpansion:
		return nil, user.Errorf("functions are called with so many shapes that their copies pass the limit of %d ops", ir.MaxExpansion)
	case r.ctx.Err() != nil:
		return nil, r.ctx.Err()
	}
	v := &variant{FuncOp: f, name: f.SymbolName()}
	if !same {
		v.FuncOp = specialize(f, types, constants)
		r.copies = append(r.copies, v)
	}
	defer func(outer bool) { r.active[f] = outer }(r.active[f])
	r.variants[key], r.active[f] = v, true
	if err := r.region(v.Region(0)); err != nil || v.Region(0).NumBlocks() != 1 {
		return v, err
	}
	sweep(v.Region(0))
	v.SetType(c.FuncType(v.Entry().ArgTypes(), v.Entry().Last().OperandTypes()))
	return v, nil
}

// specialize returns a private copy of f whose arguments have the given types, less those that are constants.
func specialize(f fn.FuncOp, types []ir.Type, constants []*ir.DenseAttr) fn.FuncOp {
	name := f.Parent().FreshSymbolName(f.SymbolName())
	clone := fn.FuncOp{Op: ir.NewBuilder(ir.Before(f.Op), f.Loc()).Clone(f.Op, nil)}
	clone.SetAttr(ir.SymbolNameAttr, f.Context().StringAttr(name))
	clone.SetPrivate()
	var kept []ir.Value
	var attrs []*ir.DictAttr
	for i, arg := range clone.Entry().Args() {
		if arg.SetType(types[i]); constants[i] != nil {
			arg.ReplaceUses(stablehlo.Constant(ir.NewBuilder(ir.AtStart(clone.Entry()), arg.Loc()), constants[i]))
		} else {
			kept, attrs = append(kept, arg), append(attrs, f.ArgAttrs(i))
		}
	}
	clone.Entry().SetArgs(kept)
	clone.SetType(f.Context().FuncType(clone.Entry().ArgTypes(), f.Type().Results()))
	clone.SetArgAttrs(attrs)
	return clone
}

// restoreNames gives the first copy of each function the name of the original, if that is gone.
func (r *refiner) restoreNames() {
	for _, v := range r.copies {
		if !v.Valid() || v.LookupSymbol(v.name).Valid() {
			continue
		}
		old, ref := v.Context().SymbolRefAttr(v.SymbolName()), v.Context().SymbolRefAttr(v.name)
		v.SetAttr(ir.SymbolNameAttr, v.Context().StringAttr(v.name))
		for _, user := range slices.DeleteFunc(v.users, func(op ir.Op) bool { return !op.Valid() }) {
			for _, prop := range user.Props().Entries() {
				if prop.Value == old {
					user.SetAttr(prop.Name, ref)
				}
			}
		}
	}
}
