// Package prop converts between the properties of ops and Go values. The code that opgen writes uses it.
package prop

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

// Lengths is the property that divides a group of operands into the given lists.
func Lengths(c *ir.Context, lists [][]ir.Value) ir.Attr {
	counts := make([]int, len(lists))
	for i, list := range lists {
		counts[i] = len(list)
	}
	return c.CountsAttr(counts)
}
