package ir

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/big"
	"slices"
	"sync/atomic"
)

// A DenseAttr holds the elements of a static tensor: dense<[1, 2]> : tensor<2xi32>.
//
// The elements are little-endian bytes in row-major order. A scalar takes whole
// bytes, so i1 and i4 take one each, with the unused bits zero. A complex number
// is its two parts. A splat, whose elements are all alike, stores only one.
type DenseAttr struct {
	AttrBase
	typ   *TensorType
	data  []byte
	lists atomic.Pointer[string] // the printed elements, as many collectives share their replica groups
}

// ElementBytes is the size of one element of type t in a DenseAttr, and 0 for
// a type that it cannot hold.
func ElementBytes(t Type) int {
	if c, ok := t.(*ComplexType); ok {
		return 2 * ElementBytes(c.elem)
	}
	if i, ok := t.(*IntType); ok && i.width == 0 {
		return 1
	}
	return (BitWidth(t) + 7) / 8
}

// DenseAttr returns the tensor of type t with the given data: every element, or
// one for a splat. It keeps data, which must not change afterwards.
func (c *Context) DenseAttr(t *TensorType, data []byte) (*DenseAttr, error) {
	size := ElementBytes(t.elem)
	switch {
	case !t.Static():
		return nil, fmt.Errorf("dense elements need a static shape, not %s", t)
	case size == 0:
		return nil, fmt.Errorf("dense elements cannot have type %s", t.elem)
	case len(data) != size && (len(data)%size != 0 || int64(len(data)/size) != t.count):
		return nil, fmt.Errorf("%d bytes are neither one element of %s nor all of them", len(data), t)
	case t.count == 0 && len(data) == 0:
		data = nil
	case len(data) > size && bytes.Equal(data[size:], data[:len(data)-size]):
		data = bytes.Clone(data[:size])
	}
	// The key holds a checksum, so as not to copy the data. Collisions take the next key.
	sum := int64(crc32.ChecksumIEEE(data))
	for attempt := int64(0); ; attempt++ {
		a := intern(c, keyOfInt(keyOfInt(c.keyOf(c.newKey(keyDense), t), sum), attempt), func(string) *DenseAttr {
			a := &DenseAttr{typ: t, data: data}
			a.nest(t)
			a.weight += 2 * int64(len(data))
			a.volatile = len(data) > size // it may be elided
			return a
		})
		if bytes.Equal(a.data, data) {
			return a, nil
		}
	}
}

// DenseInts returns the integer or boolean tensor of type t with the given
// elements, or with one for a splat. Each is wrapped to the element type.
func (c *Context) DenseInts(t *TensorType, values []int64) (*DenseAttr, error) {
	switch t.elem.(type) {
	case *IntType, *IndexType:
	default:
		return nil, fmt.Errorf("%s does not hold integers", t)
	}
	data := make([]byte, 0, len(values)*ElementBytes(t.elem))
	for _, v := range values {
		if isWide(t.elem) {
			data = appendWide(data, t.elem, big.NewInt(v))
		} else {
			data = appendScalar(data, t.elem, uint64(v))
		}
	}
	return c.DenseAttr(t, data)
}

// DenseFloats returns the float tensor of type t with the given elements, or
// with one for a splat. Each is rounded to the element type. A complex element
// takes two values.
func (c *Context) DenseFloats(t *TensorType, values []float64) (*DenseAttr, error) {
	f, ok := scalarOf(t.elem).(*FloatType)
	if !ok {
		return nil, fmt.Errorf("%s does not hold floats", t)
	}
	data := make([]byte, 0, len(values)*ElementBytes(f))
	for _, v := range values {
		if isWide(f) {
			data = appendWide(data, f, f.encodeWide(v))
		} else {
			data = appendScalar(data, f, f.Encode(v))
		}
	}
	return c.DenseAttr(t, data)
}

func scalarOf(elem Type) Type {
	if c, ok := elem.(*ComplexType); ok {
		return c.elem
	}
	return elem
}

func appendScalar(data []byte, t Type, bits uint64) []byte {
	width := BitWidth(t)
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits<<(64-width)>>(64-width))
	return append(data, word[:max(1, (width+7)/8)]...)
}

// Type is a static tensor type.
func (a *DenseAttr) Type() *TensorType { return a.typ }

// Bytes is the stored data.
func (a *DenseAttr) Bytes() []byte { return a.data }

// Splat reports whether one stored element stands for all.
func (a *DenseAttr) Splat() bool { return len(a.data) == ElementBytes(a.typ.elem) }

// bits returns the i-th stored scalar.
func (a *DenseAttr) bits(i int) uint64 {
	size := ElementBytes(scalarOf(a.typ.elem))
	var word [8]byte
	copy(word[:min(size, 8)], a.data[i*size%len(a.data):])
	return binary.LittleEndian.Uint64(word[:])
}

// BigBits is the encoding of element i, whatever its width. Complex elements count as two.
func (a *DenseAttr) BigBits(i int) *big.Int {
	size := ElementBytes(scalarOf(a.typ.elem))
	word := slices.Clone(a.data[i*size%len(a.data):][:size])
	slices.Reverse(word)
	return new(big.Int).SetBytes(word)
}

// Int is element i of an integer or boolean tensor; for ui64 and wider types, its last 64 bits.
func (a *DenseAttr) Int(i int) int64 { return extend(a.typ.elem, a.bits(i)) }

// Float is element i of a float tensor. Complex elements count as two.
func (a *DenseAttr) Float(i int) float64 {
	f := scalarOf(a.typ.elem).(*FloatType)
	if f.width > 64 {
		return f.decodeWide(a.BigBits(i))
	}
	return f.Decode(a.bits(i))
}

// Ints lists the elements of an integer or boolean tensor. It expands a splat,
// so check the shape first. A nil attribute has no elements.
func (a *DenseAttr) Ints() []int64 {
	if a == nil {
		return nil
	}
	values := make([]int64, a.typ.count)
	whole := len(a.data) == 8*len(values) && BitWidth(a.typ.elem) == 64
	for i := range values {
		if whole {
			values[i] = int64(binary.LittleEndian.Uint64(a.data[8*i:]))
		} else {
			values[i] = a.Int(i)
		}
	}
	return values
}

// A ResourceAttr holds the elements of a tensor in a named blob at the end of
// the file: dense_resource<name> : tensor<2xf32>.
type ResourceAttr struct {
	AttrBase
	typ     *TensorType
	written ShapedType // typ, or a vector or memref of its shape
	blob    *blob
}

// A blob is an entry of a file's builtin resources.
type blob struct {
	name   string
	data   []byte // a 4-byte alignment, then the elements; nil if the file has no such entry
	serial int
}

// elidedName is the resource that stands for data which a printer left out.
const elidedName = "__elided__"

// Type is the type of the elements, as a tensor.
func (a *ResourceAttr) Type() *TensorType { return a.typ }

// Dense returns the elements, or an error that says how to get a file that has them.
func (a *ResourceAttr) Dense() (*DenseAttr, error) {
	if a.blob.data == nil {
		if a.blob.name == elidedName {
			return nil, fmt.Errorf("the values of this constant were elided when the file was printed (dense_resource<%s>); "+
				"export it again without --mlir-elide-elementsattrs-if-larger or large_elements_limit", elidedName)
		}
		return nil, fmt.Errorf("the file has no data for dense_resource<%s>; export it again with its trailing {-# dialect_resources #-} section", a.blob.name)
	}
	data := a.blob.data[4:]
	if int64(len(data)) != a.typ.count*int64(ElementBytes(a.typ.elem)) {
		return nil, fmt.Errorf("dense_resource<%s> has %d bytes, which do not make a %s", a.blob.name, len(data), a.typ)
	}
	return a.typ.ctx.DenseAttr(a.typ, data)
}
