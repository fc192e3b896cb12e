package bytecode

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/smallfloat"
)

// Where a rare type or attribute has rules of its own, it goes through its text, so that the parser checks them.

func readBuiltinType(r *Reader, code uint64) ir.Type {
	switch c := r.Context(); code {
	case intTypeCode:
		n := r.Uint()
		return r.ParseType(fmt.Sprint([...]string{signless: "i", signed: "si", unsigned: "ui", 3: "?"}[n&3], n>>2))
	case indexCode:
		return c.IndexType()
	case funcCode:
		return c.FuncType(r.Types(), r.Types())
	case bf16Code:
		return c.SmallFloatType(smallfloat.BF16)
	case f16Code:
		return c.SmallFloatType(smallfloat.F16)
	case f32Code:
		return c.F32Type()
	case f64Code:
		return c.F64Type()
	case f80Code:
		return c.F80Type()
	case f128Code:
		return c.F128Type()
	case complexCode:
		return r.Complex()
	case noneCode:
		return c.NoneType()
	case tensorCode:
		return r.Tensor(nil)
	case tensorWithEncodingCode:
		return r.Tensor(r.Attr())
	case unrankedTensorCode:
		return r.UnrankedTensor()
	case tupleCode:
		return c.TupleType(r.Types())
	case memRefCode:
		return r.ParseType(c.MemRefType(r.Ints(), r.Type(), r.Attr(), nil).String())
	case memRefWithSpaceCode:
		space := r.Attr()
		return r.ParseType(c.MemRefType(r.Ints(), r.Type(), r.Attr(), space).String())
	case unrankedMemRefCode:
		return r.ParseType(c.UnrankedMemRefType(r.Type(), nil).String())
	case unrankedMemRefWithSpaceCode:
		space := r.Attr()
		return r.ParseType(c.UnrankedMemRefType(r.Type(), space).String())
	case vectorCode:
		return r.ParseType(c.VectorType(r.Ints(), r.Type(), nil).String())
	case scalableVectorCode:
		scalable, shape := List(r, (*Reader).Bool), r.Ints()
		if len(scalable) != len(shape) {
			r.damagedf("a vector of rank %d says for %d dimensions whether they scale", len(shape), len(scalable))
		}
		return r.ParseType(c.VectorType(shape, r.Type(), scalable).String())
	}
	if i := code - firstSmallFloatCode; i < uint64(len(smallFloats)) {
		return r.Context().SmallFloatType(smallFloats[i])
	}
	return nil
}

// Types reads a list of references to types.
func (r *Reader) Types() []ir.Type { return List(r, (*Reader).Type) }

// Attrs reads a list of references to attributes.
func (r *Reader) Attrs() []ir.Attr { return List(r, (*Reader).Attr) }

// Complex reads the type of a complex number's parts.
func (r *Reader) Complex() ir.Type { return r.ParseType("complex<" + r.Type().String() + ">") }

// Tensor reads a shape and an element type. encoding may be nil.
func (r *Reader) Tensor(encoding ir.Attr) ir.Type {
	t, err := r.Context().CheckedTensorType(r.Ints(), r.Type(), encoding, true)
	return Must(r, t, err)
}

// UnrankedTensor reads an element type.
func (r *Reader) UnrankedTensor() ir.Type {
	t, err := r.Context().CheckedTensorType(nil, r.Type(), nil, false)
	return Must(r, t, err)
}

func readBuiltinAttr(r *Reader, code uint64) ir.Attr {
	switch c := r.Context(); code {
	case arrayCode:
		return c.ArrayAttr(r.Attrs())
	case dictCode:
		return r.Dict()
	case stringCode:
		return c.StringAttr(r.Text())
	case typedStringCode:
		return r.ParseAttr(c.StringAttr(r.Text()).String() + " : " + r.Type().String())
	case symbolCode:
		return c.SymbolRefAttr(r.StringAttr())
	case nestedSymbolCode:
		return c.SymbolRefAttr(r.StringAttr(), List(r, func(r *Reader) string { return As[*ir.SymbolRefAttr](r, r.Attr()).Name() })...)
	case typeAttrCode:
		return c.TypeAttr(r.Type())
	case unitCode:
		return c.UnitAttr()
	case intCode:
		return r.IntAttr()
	case floatCode:
		return r.FloatAttr()
	case resourceCode:
		t, resource := r.staticType(), r.f.resources[r.index(r.Uint(), len(r.f.resources), "resource")]
		if resource == (ir.Resource{}) {
			r.damagedf("a constant is held in another dialect's resource")
		}
		return c.ResourceAttr(t, resource)
	case denseArrayCode:
		return r.denseArray()
	case denseCode:
		return r.Dense()
	case denseStringsCode:
		t, values := r.staticType(), make([]string, 1)
		if r.Uint() == 0 { // it is no splat
			values = make([]string, r.fitting(uint64(t.NumElements())))
		}
		for i := range values {
			values[i] = r.Text()
		}
		a, err := c.DenseStrings(t, values)
		return Must(r, a, err)
	case sparseCode:
		return r.sparse()
	case distinctCode:
		return c.NewDistinctAttr(r.Attr())
	case affineMapCode:
		return r.affineMap()
	}
	return readLoc(r, code)
}

func readLoc(r *Reader, code uint64) ir.Attr {
	var l ir.LocParts
	switch code {
	case unknownLocCode:
	case nameLocCode:
		return r.Context().NameLoc(r.StringAttr(), r.loc())
	case callSiteLocCode:
		return r.Context().CallSiteLoc(r.loc(), r.loc())
	case fileLocCode:
		return r.Context().FileLoc(r.StringAttr(), int(uint32(r.Uint())), int(uint32(r.Uint())))
	case rangeLocCode:
		l.Kind, l.Name = ir.LocFile, r.StringAttr()
		var at [4]int64
		n := r.index(r.Uint(), len(at)+1, "number of positions")
		for i := range n {
			at[i] = int64(uint32(r.Uint()))
		}
		switch l.Span = at; n {
		case 3:
			l.Span[2], l.Span[3] = at[0], at[2]
		case 1, 2:
			l.Span[2], l.Span[3] = at[0], at[1]
		}
	case fusedLocCode, fusedWithMetadataLocCode:
		if l.Kind, l.Children = ir.LocFused, List(r, (*Reader).loc); code == fusedWithMetadataLocCode {
			r.weight = 0 // that of the parts, which is not limited
			l.Metadata = r.Attr()
		}
	default:
		return nil
	}
	return r.Context().LocAttr(l)
}

// StringAttr reads a reference to a string attribute.
func (r *Reader) StringAttr() string { return As[*ir.StringAttr](r, r.Attr()).Value() }

// Dict reads a list of names, as string attributes, and values.
func (r *Reader) Dict() ir.Attr {
	entries := List(r, func(r *Reader) ir.NamedAttr { return ir.NamedAttr{Name: r.StringAttr(), Value: r.Attr()} })
	dict := r.Context().DictAttr(entries)
	if len(dict.Entries()) < len(entries) || dict.Get("") != nil {
		r.damagedf("a dictionary has a name twice, or an empty one")
	}
	return dict
}

// IntAttr reads a type and an integer of its width.
func (r *Reader) IntAttr() ir.Attr {
	switch t := r.Type(); t.(type) {
	case *ir.IntType, *ir.IndexType:
		if width := ir.BitWidth(t); width > 64 {
			return r.Context().BigIntAttr(t, r.bigBits(width))
		} else if bits := r.bits(width); !ir.IsBool(t) {
			return r.Context().IntAttr(t, int64(bits))
		} else {
			return r.Context().BoolAttr(bits&1 != 0)
		}
	default:
		r.damagedf("an integer cannot have type %.60s", t)
		return nil
	}
}

// FloatAttr reads a type and the bits of a float.
func (r *Reader) FloatAttr() ir.Attr {
	t := As[*ir.FloatType](r, r.Type())
	return r.Context().BigFloatAttr(t, r.bigBits(t.Width()))
}

func (r *Reader) bits(width int) uint64 {
	if width <= 8 {
		return uint64(r.byte())
	}
	return uint64(r.Int())
}

func (r *Reader) bigBits(width int) *big.Int {
	if width <= 64 {
		return new(big.Int).SetUint64(r.bits(width))
	}
	r.include(size{weight: uint32(width / 8)})
	r.checkWeight()
	var data []byte
	for _, word := range slices.Backward(r.Ints()) {
		data = binary.BigEndian.AppendUint64(data, uint64(word))
	}
	return new(big.Int).SetBytes(data)
}

func (r *Reader) staticType() ir.ShapedType {
	t := As[ir.ShapedType](r, r.Type())
	if !t.Static() {
		r.damagedf("constant elements cannot have type %.60s", t)
	}
	return t
}

// Dense reads a type and its elements.
func (r *Reader) Dense() ir.Attr {
	t, data := r.staticType(), r.Blob()
	count, scalar := t.NumElements(), t.Elem()
	if c, ok := scalar.(*ir.ComplexType); ok {
		scalar = c.Elem()
	}
	switch {
	case !ir.IsBool(t.Elem()):
	case len(data) == 1 && data[0] == allTrue:
		data = []byte{1}
	case int64(len(data)) == (count+7)/8 && int64(len(data)) != count:
		packed := data
		data = make([]byte, count)
		for i := range data {
			data[i] = packed[i/8] >> (i % 8) & 1
		}
	}
	a, err := r.Context().DenseElements(t, withoutUnusedBits(data, scalar))
	return Must(r, a, err)
}

// withoutUnusedBits returns data, or a copy of it, in which the bits beyond each scalar's width are 0.
func withoutUnusedBits(data []byte, scalar ir.Type) []byte {
	size, unused, owned := ir.ElementBytes(scalar), -ir.BitWidth(scalar)&7, false
	for i := size - 1; unused != 0 && i < len(data); i += size {
		if clean := data[i] & (0xFF >> unused); clean != data[i] {
			if !owned {
				data, owned = slices.Clone(data), true
			}
			data[i] = clean
		}
	}
	return data
}

func (r *Reader) denseArray() ir.Attr {
	elem, count, data := r.Type(), r.Uint(), r.Blob()
	size := ir.ElementBytes(elem)
	if _, complex := elem.(*ir.ComplexType); complex || size == 0 || size > 8 || len(data)%size != 0 || uint64(len(data)/size) != count {
		r.damagedf("%d bytes are not an array of %d %.60s", len(data), count, elem)
	}
	i, isInt := elem.(*ir.IntType)
	unused, signExtends := 64-ir.BitWidth(elem), isInt && !i.Unsigned() && !ir.IsBool(elem)
	values := make([]int64, count)
	for k := range values {
		var word [8]byte
		copy(word[:size], data[k*size:])
		if bits := binary.LittleEndian.Uint64(word[:]) << unused; signExtends {
			values[k] = int64(bits) >> unused
		} else {
			values[k] = int64(bits >> unused)
		}
	}
	return r.Context().DenseArrayAttr(elem, values)
}

func (r *Reader) sparse() ir.Attr {
	t, indices, values := r.staticType(), As[*ir.DenseAttr](r, r.Attr()), r.Attr()
	if indices.Type().NumElements() == 0 {
		return r.ParseAttr("sparse<> : " + t.String())
	}
	// literal is what stands between the brackets of dense<...>.
	literal := func(a ir.Attr) string {
		text, tail := a.String(), "> : "+As[ir.ShapedType](r, ir.TypeOf(a)).String()
		return text[min(len("dense<"), len(text)-len(tail)) : len(text)-len(tail)]
	}
	if ir.TypeOf(values) == nil {
		r.damagedf("the values of sparse elements are %.60s", values)
	}
	return r.ParseAttr("sparse<" + literal(indices) + ", " + literal(values) + "> : " + t.String())
}
