package ir

import (
	"fmt"
	"slices"
)

// A ShapedDenseAttr holds the elements of a vector or a memref: dense<[1, 2]> : vector<2xi32>.
type ShapedDenseAttr struct {
	AttrBase
	typ      ShapedType
	elements *DenseAttr
}

// DenseElements returns the numbers of any static shaped type, from data as for
// [Context.DenseAttr]: a [DenseAttr] for a tensor, and a [ShapedDenseAttr] otherwise.
func (c *Context) DenseElements(t ShapedType, data []byte) (Attr, error) {
	tensor, isTensor := t.(*TensorType)
	if !isTensor {
		if !t.Ranked() {
			return nil, fmt.Errorf("dense elements need a static shape, not %s", t)
		}
		tensor = c.TensorType(t.Shape(), t.Elem())
	}
	elements, err := c.DenseAttr(tensor, data)
	if err != nil {
		return nil, err
	} else if isTensor {
		return elements, nil
	}
	return intern(c, c.keyOf(c.keyOf(c.newKey(keyShapedDense), t), elements), func(string) *ShapedDenseAttr {
		a := &ShapedDenseAttr{typ: t, elements: elements}
		a.nest(t)
		a.nest(elements)
		return a
	}), nil
}

// Type is a static vector or memref type.
func (a *ShapedDenseAttr) Type() ShapedType { return a.typ }

// Elements are the same numbers as a tensor.
func (a *ShapedDenseAttr) Elements() *DenseAttr { return a.elements }

// Print implements [Attr].
func (a *ShapedDenseAttr) Print(p *Printer) { a.elements.printAs(p, a.typ) }

// A DenseStringsAttr holds a string for each element of a type whose elements
// are not numbers: dense<["a", "b"]> : tensor<2x!tf.string>.
type DenseStringsAttr struct {
	AttrBase
	typ    ShapedType
	values []string
}

// DenseStrings returns the strings of a static type: every element, or one for a splat.
func (c *Context) DenseStrings(t ShapedType, values []string) (*DenseStringsAttr, error) {
	switch {
	case !t.Static() || ElementBytes(t.Elem()) != 0:
		return nil, fmt.Errorf("dense strings need a static shape and elements that are not numbers, not %s", t)
	case len(values) != 1 && int64(len(values)) != t.NumElements():
		return nil, fmt.Errorf("%d strings are neither one element of %s nor all of them", len(values), t)
	case len(values) > 1 && slices.Equal(values[1:], values[:len(values)-1]):
		values = values[:1]
	}
	key, ends := c.keyOf(c.newKey(keyDenseStrings), t), make([]int, len(values))
	for i, s := range values {
		key = keyOfString(key, s)
		ends[i] = len(key)
	}
	return intern(c, key, func(key string) *DenseStringsAttr {
		a := &DenseStringsAttr{typ: t}
		a.values = collect(0, len(values), func(i int) string { return key[ends[i]-len(values[i]) : ends[i]] })
		a.nest(t)
		return a
	}), nil
}

// Type is a static type.
func (a *DenseStringsAttr) Type() ShapedType { return a.typ }

// Values lists the elements in row-major order, or one for a splat.
func (a *DenseStringsAttr) Values() []string { return a.values }

// Print implements [Attr].
func (a *DenseStringsAttr) Print(p *Printer) {
	if p.Text("dense<"); len(a.values) == 1 {
		p.Quoted(a.values[0])
	} else if len(a.values) > 1 {
		p.lists(a.typ.Shape(), 0, func(i int) { p.Quoted(a.values[i]) })
	}
	p.Text("> : ").Type(a.typ)
}

// TypeOf is the type of a number, a boolean or constant elements, and nil for any other attribute.
func TypeOf(a Attr) Type {
	switch a := a.(type) {
	case *IntAttr:
		return a.typ
	case *BoolAttr:
		return a.ctx.i1
	case *FloatAttr:
		return a.typ
	case *DenseAttr:
		return a.typ
	case *ShapedDenseAttr:
		return a.typ
	case *DenseStringsAttr:
		return a.typ
	case *ResourceAttr:
		return a.written
	case *opaqueAttr:
		if last := a.opaque[len(a.opaque)-1]; last.text == " : " {
			return last.value.(Type)
		}
	}
	return nil
}
