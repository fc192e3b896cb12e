package rewrite

import (
	"strconv"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// Link appends a copy of the ops of src, which may belong to another Context, to
// dst. Both must verify. It returns the new names of the symbols of src that needed one.
//
// Where both have a symbol of one name, a declared function gives way to a public
// one or to another declaration, which must have its type. Two equal symbols without
// regions, such as meshes, become one. Otherwise the one from src is renamed, along
// with all that refers to it. The attributes of the module src are not copied.
func Link(dst, src *ir.Module) (renamed map[string]string, err error) {
	renamed = map[string]string{}
	plain := ir.NewImporter(dst.Context(), nil)
	merged, taken := map[ir.Op]bool{}, map[string]bool{}
	var resolved []ir.Op
	for op := range src.Body().Ops() {
		name := op.SymbolName()
		old := dst.Op().LookupSymbol(name)
		if !old.Valid() {
			continue
		}
		f, isFunc := ir.As[fn.FuncOp](op)
		g, wasFunc := ir.As[fn.FuncOp](old)
		switch {
		case isFunc && wasFunc && (declared(f) && (declared(g) || g.Public()) || declared(g) && f.Public()):
			if plain.Type(f.Type()) != g.Type() {
				return nil, op.Errorf("@%s has type %s here, but %s in the module that it is linked into", name, f.Type(), g.Type()).NoteAt(old, "that one is here")
			}
			if merged[op] = declared(f); !declared(f) {
				resolved = append(resolved, old)
			}
		case op.Name() == old.Name() && op.NumRegions()+op.NumOperands()+op.NumResults() == 0 && !refers(op.Props()) && !refers(op.Attrs()) &&
			plain.Attr(op.Props()) == old.Props() && plain.Attr(op.Attrs()) == old.Attrs():
			merged[op] = true
		default:
			fresh := name
			for i := 0; taken[fresh] || dst.Op().LookupSymbol(fresh).Valid() || src.Op().LookupSymbol(fresh).Valid(); i++ {
				fresh = name + "_" + strconv.Itoa(i)
			}
			renamed[name], taken[fresh] = fresh, true
		}
	}
	// The ops are copied in one, as they may use each other, and so that a failure leaves dst as it was.
	b := ir.NewBuilder(ir.AtEnd(dst.Body()), ir.Loc{})
	copied := ir.NewImporter(dst.Context(), renamed).Clone(b, src.Op(), nil)
	defer copied.Erase()
	if b.Err() != nil {
		return nil, b.Err()
	}
	for _, declaration := range resolved {
		declaration.Erase()
	}
	original := src.Body().First()
	for op := range copied.Region(0).Entry().Ops() {
		if !merged[original] {
			op.MoveTo(ir.Before(copied))
		}
		original = original.Next()
	}
	return renamed, nil
}

func declared(f fn.FuncOp) bool { return !f.Entry().Valid() }

// refers reports whether a mentions a symbol, which may mean something else in each module.
func refers(a ir.Attr) bool {
	_, found := a.(*ir.SymbolRefAttr)
	for _, part := range ir.References(a) {
		found = found || refers(part)
	}
	return found
}
