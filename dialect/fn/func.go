package fn

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A FuncOp is a func.func.
type FuncOp struct{ ir.Op }

// OpName implements [ir.View].
func (FuncOp) OpName() string { return funcName }

// Func creates a public function with an empty entry block.
func Func(b *ir.Builder, name string, inputs, results []ir.Type) FuncOp {
	c, body := b.Context(), b.Module().NewRegion()
	entry := body.AddBlock(nil)
	for _, t := range inputs {
		entry.AddArg(t, b.Loc)
	}
	s := ir.OpState{Name: funcName, Regions: []ir.Region{body}}
	s.Set(ir.SymbolNameAttr, c.StringAttr(name))
	s.Set(typeAttr, c.TypeAttr(c.FuncType(inputs, results)))
	return FuncOp{b.Create(s)}
}

// Funcs yields the functions in the body of m.
func Funcs(m *ir.Module) iter.Seq[FuncOp] {
	return func(yield func(FuncOp) bool) {
		for op := range m.Body().Ops() {
			if f, ok := ir.As[FuncOp](op); ok && !yield(f) {
				return
			}
		}
	}
}

// Type is the function's signature.
func (f FuncOp) Type() *ir.FuncType {
	return ir.AttrOf[*ir.TypeAttr](f.Op, typeAttr).Value().(*ir.FuncType)
}

// SetType changes the signature, and leaves the entry block as it is.
func (f FuncOp) SetType(t *ir.FuncType) { f.SetAttr(typeAttr, f.Context().TypeAttr(t)) }

// Entry is the first block of the body, and the zero Block for a declaration.
func (f FuncOp) Entry() ir.Block { return f.Region(0).Entry() }

// Public reports whether the function may be called from outside its module.
func (f FuncOp) Public() bool {
	v := ir.AttrOf[*ir.StringAttr](f.Op, ir.SymbolVisibilityAttr)
	return v == nil || v.Value() == "public"
}

// SetPrivate hides the function from outside its module.
func (f FuncOp) SetPrivate() { f.SetAttr(ir.SymbolVisibilityAttr, f.Context().StringAttr("private")) }

// ArgAttrs is the dictionary of argument i. It is never nil.
func (f FuncOp) ArgAttrs(i int) *ir.DictAttr { return f.paramAttrs(argAttrs, i) }

// ResultAttrs is the dictionary of result i. It is never nil.
func (f FuncOp) ResultAttrs(i int) *ir.DictAttr { return f.paramAttrs(resultAttrs, i) }

func (f FuncOp) paramAttrs(prop string, i int) *ir.DictAttr {
	if list, ok := f.Props().Get(prop).(*ir.ArrayAttr); ok && i < len(list.Elems()) {
		return list.Elems()[i].(*ir.DictAttr)
	}
	return f.Context().DictAttr(nil)
}

// SetArgAttrs replaces the dictionaries of all arguments, one each.
func (f FuncOp) SetArgAttrs(dicts []*ir.DictAttr) { f.SetAttr(argAttrs, dictList(f.Context(), dicts)) }

// SetResultAttrs replaces the dictionaries of all results, one each.
func (f FuncOp) SetResultAttrs(dicts []*ir.DictAttr) {
	f.SetAttr(resultAttrs, dictList(f.Context(), dicts))
}

// dictList is nil if every dictionary is nil or empty, as MLIR then leaves the list out.
func dictList(c *ir.Context, dicts []*ir.DictAttr) ir.Attr {
	if !slices.ContainsFunc(dicts, func(d *ir.DictAttr) bool { return len(d.Entries()) > 0 }) {
		return nil
	}
	list, empty := make([]ir.Attr, len(dicts)), c.DictAttr(nil)
	for i, d := range dicts {
		if list[i] = d; d == nil {
			list[i] = empty
		}
	}
	return c.ArrayAttr(list)
}

var visibilities = [...]string{"public", "private", "nested"}

func verifyFunc(op ir.Op) error {
	f := FuncOp{op}
	if v := ir.AttrOf[*ir.StringAttr](op, ir.SymbolVisibilityAttr); v != nil && !slices.Contains(visibilities[:], v.Value()) {
		return fmt.Errorf("its visibility must be public, private or nested, not %s", v)
	}
	if parent := op.Parent(); parent.Valid() && !parent.Is(ir.SymbolTable|ir.Unregistered) {
		return fmt.Errorf("must be directly in a module, not in %s", parent.Name())
	}
	if entry := f.Entry(); entry.Valid() {
		if err := sameTypes("block argument", entry.ArgTypes(), "the signature", f.Type().Inputs()); err != nil {
			return err
		}
	} else if f.Public() {
		return errors.New("a function without a body must be private")
	}
	if err := f.verifyParams(argAttrs, f.Type().Inputs()); err != nil {
		return err
	}
	return f.verifyParams(resultAttrs, f.Type().Results())
}

func (f FuncOp) verifyParams(prop string, types []ir.Type) error {
	list := ir.AttrOf[*ir.ArrayAttr](f.Op, prop)
	if list == nil {
		return nil
	}
	if len(list.Elems()) != len(types) {
		return fmt.Errorf("%s has %d entries, but the signature needs %d", prop, len(list.Elems()), len(types))
	}
	for i, t := range types {
		for _, a := range f.paramAttrs(prop, i).Entries() {
			if !strings.Contains(a.Name, ".") {
				return fmt.Errorf("attribute %q of an argument or result needs a dialect's prefix, as in \"my.%s\"", a.Name, a.Name)
			}
			if d := f.Context().Registry().DialectOf(a.Name); d != nil && d.VerifyParamAttr != nil {
				if err := d.VerifyParamAttr(f.Op, ir.Param{Result: prop == resultAttrs, Index: i}, t, a); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
