package syntax

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
)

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
		Print: func(p *ir.Printer, a ir.Attr) { p.Float(a.(*ir.FloatAttr).Type(), prop.Value[float64](a)) },
	}
}

// NamedResults is an [ir.OpDef.ResultName] that names results as their row does.
func NamedResults(op ir.Op, i int) string {
	if defs := op.Def().Results; i < len(defs) {
		return defs[i].Name
	}
	return ""
}
