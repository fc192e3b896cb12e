// Package tensor holds dense values in flat, typed, row-major slices, and
// converts them to and from dense attributes and NumPy's .npy files.
//
// Each element is kept in its type's [DType.Storage], always as a value of the
// type itself: a Bool is 0 or 1, an i4 is sign-extended, and a bf16 is the
// float32 of equal value. Whoever writes through [Data] must keep it so.
//
// Tensors share shapes and data freely, so fill a tensor before handing it on
// and leave it alone afterwards. As with slices, an index or a shape that does
// not fit is the caller's bug, and panics.
package tensor

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// A Tensor is a dense array of one element type.
type Tensor struct {
	shape []int64
	data  []byte
	dtype DType
}

// Element lists the Go types that hold elements.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		float32 | float64 | complex64 | complex128
}

// Count returns the number of elements in a shape, or math.MaxInt64 if there are more.
func Count(shape []int64) int64 {
	n := int64(1)
	for _, size := range shape {
		n = saturatingProduct(n, size)
	}
	return n
}

// Footprint returns the bytes that [New] would allocate, or math.MaxInt64 if there are more.
func Footprint(dtype DType, shape []int64) int64 {
	return saturatingProduct(Count(shape), int64(dtype.Size()))
}

func saturatingProduct(a, b int64) int64 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	if hi != 0 || lo > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(lo)
}

// New returns a tensor of zeros. It keeps shape.
func New(dtype DType, shape ...int64) *Tensor {
	size := Footprint(dtype, shape)
	words := make([]uint64, (size+7)/8) // aligned for every element type
	return &Tensor{shape, reinterpret[byte](words)[:size], dtype}
}

// Of returns a tensor that shares data. With no shape it is a scalar.
func Of[T Element](data []T, shape ...int64) *Tensor {
	if int64(len(data)) != Count(shape) {
		panic(fmt.Sprintf("tensor: %d elements do not fill shape %v", len(data), shape))
	}
	return &Tensor{shape, reinterpret[byte](data), dtypeOf[T]()}
}

// Data returns t's elements, not a copy. T must be the storage of t's type, or bool for Bool.
func Data[T Element](t *Tensor) []T {
	if want := dtypeOf[T](); want != t.dtype && want != t.dtype.Storage() {
		panic(fmt.Sprintf("tensor: %v is not stored as %v", t.dtype, want))
	}
	return reinterpret[T](t.data)
}

func dtypeOf[T Element]() DType {
	var zero T
	width := DType(unsafe.Sizeof(zero) * 8)
	switch any(zero).(type) {
	case bool:
		return Bool
	case int8, int16, int32, int64:
		return classInt | width
	case float32, float64:
		return classFloat | width
	case complex64, complex128:
		return classComplex | width
	}
	return classUint | width
}

func reinterpret[To, From Element](s []From) []To {
	var from From
	var to To
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// DType returns the element type.
func (t *Tensor) DType() DType { return t.dtype }

// Shape returns the size of each dimension. Do not change it.
func (t *Tensor) Shape() []int64 { return t.shape }

// Rank returns the number of dimensions.
func (t *Tensor) Rank() int { return len(t.shape) }

// Len returns the number of elements.
func (t *Tensor) Len() int { return len(t.data) / t.dtype.Size() }

// Bytes returns the memory of [Data], for code that moves elements without reading them.
func (t *Tensor) Bytes() []byte { return t.data }

// Clone returns a copy with data of its own.
func (t *Tensor) Clone() *Tensor {
	c := New(t.dtype, t.shape...)
	copy(c.data, t.data)
	return c
}

// Reshape returns a tensor that shares t's data under another shape.
func (t *Tensor) Reshape(shape ...int64) *Tensor {
	if Count(shape) != int64(t.Len()) {
		panic(fmt.Sprintf("tensor: cannot reshape %v to %v", t.shape, shape))
	}
	return &Tensor{shape, t.data, t.dtype}
}

// Equal reports whether t and u have the same type, shape and bits.
func (t *Tensor) Equal(u *Tensor) bool {
	return t.dtype == u.dtype && slices.Equal(t.shape, u.shape) && string(t.data) == string(u.data)
}

// Index returns the coordinates of the element at flat position i.
func (t *Tensor) Index(i int) []int64 {
	index, rest := make([]int64, len(t.shape)), int64(i)
	for d, size := range slices.Backward(t.shape) {
		index[d], rest = rest%size, rest/size
	}
	return index
}

// FromBytes returns a tensor that shares data, which must be the [Tensor.Bytes] of one with the same [Footprint].
func FromBytes(dtype DType, data []byte, shape ...int64) *Tensor {
	if int64(len(data)) != Footprint(dtype, shape) {
		panic(fmt.Sprintf("tensor: %d bytes do not fill a %s", len(data), TypeString(dtype, shape)))
	}
	return &Tensor{shape, data, dtype}
}
