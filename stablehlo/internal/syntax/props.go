package syntax

import "github.com/shardwright/shardwright/dialect/ir"

// Value is the Go value of an attribute, and the zero T for one that is absent.
func Value[T any](a ir.Attr) (v T) {
	if holder, ok := a.(interface{ Value() T }); ok {
		return holder.Value()
	}
	return v
}

// List applies read to each element of an array attribute, which may be absent.
func List[T any](a ir.Attr, read func(ir.Attr) T) (list []T) {
	if array, ok := a.(*ir.ArrayAttr); ok {
		list = make([]T, len(array.Elems()))
		for i, e := range array.Elems() {
			list[i] = read(e)
		}
	}
	return list
}

// ListAttr is the array of what write makes of each element.
func ListAttr[T any, A ir.Attr](c *ir.Context, list []T, write func(*ir.Context, T) A) ir.Attr {
	elems := make([]ir.Attr, len(list))
	for i, v := range list {
		elems[i] = write(c, v)
	}
	return c.ArrayAttr(elems)
}

// Ints lists the elements of a dense array, which may be absent.
func Ints(a ir.Attr) []int64 {
	array, _ := a.(*ir.DenseArrayAttr)
	return array.Values()
}

// SymbolName is the name in a symbol reference, and "" for anything else.
func SymbolName(a ir.Attr) string {
	if ref, ok := a.(*ir.SymbolRefAttr); ok {
		return ref.Name()
	}
	return ""
}

// SymbolAttr is the reference @name.
func SymbolAttr(c *ir.Context, name string) ir.Attr { return c.SymbolRefAttr(name) }

// SymbolNames lists the names in an array of symbol references.
func SymbolNames(a ir.Attr) []string { return List(a, SymbolName) }

// SymbolsAttr is the array of references to names.
func SymbolsAttr(c *ir.Context, names []string) ir.Attr { return ListAttr(c, names, SymbolAttr) }

// If is a if present is set, and nil, which stands for an absent attribute, otherwise.
func If(present bool, a ir.Attr) ir.Attr {
	if !present {
		return nil
	}
	return a
}

// Types lists t for an [ir.OpState]; nil asks for inference.
func Types(t ir.Type) []ir.Type {
	if t == nil {
		return nil
	}
	return []ir.Type{t}
}

// One describes an operand or a result.
func One(name string, kind *ir.TypeKind) ir.ValueDef { return ir.ValueDef{Name: name, Kind: kind} }

// Many describes a variadic group of operands or results.
func Many(name string, kind *ir.TypeKind) ir.ValueDef {
	return ir.ValueDef{Name: name, Kind: kind, Variadic: true}
}

// Each describes one operand or result of a kind for each name.
func Each(kind *ir.TypeKind, names ...string) []ir.ValueDef {
	defs := make([]ir.ValueDef, len(names))
	for i, name := range names {
		defs[i] = One(name, kind)
	}
	return defs
}

// Required describes a property that must be present.
func Required(name string, kind *ir.AttrKind) ir.PropDef { return ir.PropDef{Name: name, Kind: kind} }

// Optional describes a property that may be absent.
func Optional(name string, kind *ir.AttrKind) ir.PropDef {
	return ir.PropDef{Name: name, Kind: kind, Optional: true}
}

// Defaulted describes an optional property that the custom form omits when it prints as text.
func Defaulted(name string, kind *ir.AttrKind, text string) ir.PropDef {
	return ir.PropDef{Name: name, Kind: kind, Optional: true, Default: text}
}

// BoolKind is the kind of true and false.
func BoolKind() *ir.AttrKind { return ir.KindOf[*ir.BoolAttr]("true or false") }

// FloatKind is the kind of f32 or f64 attributes, whose short form has no type.
func FloatKind(width int) *ir.AttrKind {
	name, typ := "an f64", (*ir.Context).F64Type
	if width == 32 {
		name, typ = "an f32", (*ir.Context).F32Type
	}
	return &ir.AttrKind{
		Name: name,
		Match: func(a ir.Attr) bool {
			f, ok := a.(*ir.FloatAttr)
			return ok && f.Type().Width() == width
		},
		Parse: func(p *ir.Parser) ir.Attr { return p.Context().FloatAttr(typ(p.Context()), p.Float()) },
		Print: func(p *ir.Printer, a ir.Attr) { p.Float(a.(*ir.FloatAttr).Type(), Value[float64](a)) },
	}
}

// NamedResults is an [ir.OpDef.ResultName] that names results as their row does.
func NamedResults(op ir.Op, i int) string {
	if defs := op.Def().Results; i < len(defs) {
		return defs[i].Name
	}
	return ""
}
