package bytecode

import (
	"encoding/binary"
	"math/big"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/smallfloat"
)

// writeBuiltinType leaves the rare types to their text.
func writeBuiltinType(w *Writer, t ir.Type) bool {
	switch t := t.(type) {
	case *ir.IntType:
		sign := uint64(signed)
		if t.Signless() {
			sign = signless
		} else if t.Unsigned() {
			sign = unsigned
		}
		w.Uint(intTypeCode).Uint(uint64(t.Width())<<2 | sign)
	case *ir.IndexType:
		w.Uint(indexCode)
	case *ir.NoneType:
		w.Uint(noneCode)
	case *ir.FloatType:
		switch {
		case t.Small() == smallfloat.BF16:
			w.Uint(bf16Code)
		case t.Small() == smallfloat.F16:
			w.Uint(f16Code)
		case t.Width() == 32:
			w.Uint(f32Code)
		case t.Width() == 64:
			w.Uint(f64Code)
		default:
			return false
		}
	case *ir.ComplexType:
		w.Uint(complexCode).Type(t.Elem())
	case *ir.FuncType:
		w.Uint(funcCode).Types(t.Inputs()).Types(t.Results())
	case *ir.TupleType:
		w.Uint(tupleCode).Types(t.Elems())
	case *ir.TensorType:
		switch {
		case !t.Ranked():
			w.Uint(unrankedTensorCode)
		case t.Encoding() == nil:
			w.Uint(tensorCode).Ints(t.Shape())
		default:
			w.Uint(tensorWithEncodingCode).Attr(t.Encoding()).Ints(t.Shape())
		}
		w.Type(t.Elem())
	default:
		return false
	}
	return true
}

func writeBuiltinAttr(w *Writer, a ir.Attr) bool {
	switch a := a.(type) {
	case *ir.LocAttr:
		w.loc(a.Parts())
	case *ir.ArrayAttr:
		w.Uint(arrayCode).Attrs(a.Elems())
	case *ir.DictAttr:
		w.Uint(dictCode).Dict(a)
	case *ir.StringAttr:
		w.Uint(stringCode).Text(a.Value())
	case *ir.SymbolRefAttr:
		if len(a.Nested()) == 0 {
			w.Uint(symbolCode).StringAttr(a.Name())
			break
		}
		w.Uint(nestedSymbolCode).StringAttr(a.Name()).Count(len(a.Nested()))
		for _, name := range a.Nested() {
			w.Attr(w.Context().SymbolRefAttr(name))
		}
	case *ir.TypeAttr:
		w.Uint(typeAttrCode).Type(a.Value())
	case *ir.UnitAttr:
		w.Uint(unitCode)
	case *ir.BoolAttr:
		w.Uint(intCode).Type(w.Context().IntType(1)).Bool(a.Value())
	case *ir.IntAttr:
		w.Uint(intCode).IntAttr(a)
	case *ir.FloatAttr:
		w.Uint(floatCode).FloatAttr(a)
	case *ir.DenseAttr:
		w.Uint(denseCode).Dense(a)
	case *ir.ShapedDenseAttr:
		w.Uint(denseCode).Type(a.Type()).elements(a.Elements())
	case *ir.DenseArrayAttr:
		size := ir.ElementBytes(a.Elem())
		w.Uint(denseArrayCode).Type(a.Elem()).Count(len(a.Values())).Count(size * len(a.Values()))
		for _, v := range a.Values() {
			w.buf = binary.LittleEndian.AppendUint64(w.buf, uint64(v))[:len(w.buf)+size]
		}
	case *ir.ResourceAttr:
		w.Uint(resourceCode).Type(ir.TypeOf(a)).Count(w.resourceIndex(a.Resource()))
	case *ir.DistinctAttr:
		w.Uint(distinctCode).Attr(a.Value())
	default:
		return false
	}
	return true
}

func (w *Writer) loc(l ir.LocParts) {
	switch l.Kind {
	case ir.LocUnknown:
		w.Uint(unknownLocCode)
	case ir.LocFile:
		line, col, endLine, endCol := uint64(l.Span[0]), uint64(l.Span[1]), uint64(l.Span[2]), uint64(l.Span[3])
		switch {
		case w.opts.NoRanges || line == endLine && col == endCol:
			w.Uint(fileLocCode).fileName(l.Name).Uint(line).Uint(col)
		case line == endLine:
			w.Uint(rangeLocCode).fileName(l.Name).Count(3).Uint(line).Uint(col).Uint(endCol)
		default:
			w.Uint(rangeLocCode).fileName(l.Name).Count(4).Uint(line).Uint(col).Uint(endLine).Uint(endCol)
		}
	case ir.LocName:
		if w.Uint(nameLocCode).StringAttr(l.Name); len(l.Children) == 0 {
			w.Attr(w.unknownLoc)
		}
	case ir.LocCallSite:
		w.Uint(callSiteLocCode)
	case ir.LocFused:
		if l.Metadata == nil {
			w.Uint(fusedLocCode).Count(len(l.Children))
		} else {
			w.Uint(fusedWithMetadataLocCode).Count(len(l.Children))
		}
	}
	for _, child := range l.Children {
		w.Attr(child)
	}
	if l.Metadata != nil {
		w.Attr(l.Metadata)
	}
}

// fileName is StringAttr for a name that is mostly the one before.
func (w *Writer) fileName(name string) *Writer {
	if w.lastFile == nil || w.lastFile.Value() != name {
		w.lastFile = w.Context().StringAttr(name)
	}
	return w.Attr(w.lastFile)
}

// StringAttr writes a reference to a string attribute.
func (w *Writer) StringAttr(s string) *Writer { return w.Attr(w.Context().StringAttr(s)) }

// Dict writes what [Reader.Dict] reads.
func (w *Writer) Dict(d *ir.DictAttr) *Writer {
	w.Count(len(d.Entries()))
	for _, e := range d.Entries() {
		w.StringAttr(e.Name).Attr(e.Value)
	}
	return w
}

// IntAttr writes what [Reader.IntAttr] reads.
func (w *Writer) IntAttr(a *ir.IntAttr) *Writer {
	return w.Type(a.Type()).bits(a.Big(), ir.BitWidth(a.Type()))
}

// FloatAttr writes what [Reader.FloatAttr] reads.
func (w *Writer) FloatAttr(a *ir.FloatAttr) *Writer {
	return w.Type(a.Type()).bits(a.BigBits(), a.Type().Width())
}

// bits writes the low bits of v, in two's complement.
func (w *Writer) bits(v *big.Int, width int) *Writer {
	if v.Sign() < 0 {
		v = new(big.Int).Add(v, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	if width <= 8 {
		w.buf = append(w.buf, byte(v.Uint64()))
		return w
	} else if width <= 64 {
		return w.Int(int64(v.Uint64()))
	}
	words := max(1, (v.BitLen()+63)/64)
	data := v.FillBytes(make([]byte, 8*words))
	for w.Count(words); len(data) > 0; data = data[:len(data)-8] {
		w.Int(int64(binary.BigEndian.Uint64(data[len(data)-8:])))
	}
	return w
}

// Dense writes what [Reader.Dense] reads.
func (w *Writer) Dense(a *ir.DenseAttr) *Writer { return w.Type(a.Type()).elements(a) }

func (w *Writer) elements(a *ir.DenseAttr) *Writer {
	data := a.Bytes()
	switch {
	case !ir.IsBool(a.Type().Elem()):
		return w.Blob(data)
	case a.Splat():
		return w.Blob([]byte{data[0] * allTrue})
	}
	packed := make([]byte, (len(data)+7)/8)
	for i, b := range data {
		packed[i/8] |= b << (i % 8)
	}
	return w.Blob(packed)
}
