package tensor

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/shardwright/shardwright/dialect/smallfloat"
)

// A DType is an element type. Unlike an IR type it belongs to no context, so
// tensors can pass between modules and goroutines. The zero DType means none.
type DType uint16

// The high byte of a DType is its class; the low byte is a width or a small format.
const (
	classBool DType = (iota + 1) << 8
	classInt
	classUint
	classFloat
	classSmall
	classComplex
)

// The element types that Go has too.
const (
	Bool       = classBool | 1
	Int8       = classInt | 8
	Int16      = classInt | 16
	Int32      = classInt | 32
	Int64      = classInt | 64
	Uint8      = classUint | 8
	Uint16     = classUint | 16
	Uint32     = classUint | 32
	Uint64     = classUint | 64
	Float32    = classFloat | 32
	Float64    = classFloat | 64
	Complex64  = classComplex | 64
	Complex128 = classComplex | 128
)

// Int returns the signed integer type of 1 to 64 bits.
func Int(width int) DType { return classInt | DType(width) }

// Uint returns the unsigned integer type of 1 to 64 bits.
func Uint(width int) DType { return classUint | DType(width) }

// Small returns the type of a format narrower than float32.
func Small(f smallfloat.Format) DType { return classSmall | DType(f) }

func (d DType) class() DType { return d &^ 0xff }

// IsSigned reports whether d is a signed integer type.
func (d DType) IsSigned() bool { return d.class() == classInt }

// IsInteger reports whether d is Bool or a signed or unsigned integer type.
func (d DType) IsInteger() bool { return d >= classBool && d < classFloat }

// IsFloat reports whether d is a real floating-point type of any width.
func (d DType) IsFloat() bool { return d.class() == classFloat || d.class() == classSmall }

// IsComplex reports whether d is a complex type.
func (d DType) IsComplex() bool { return d.class() == classComplex }

// Format returns the format of a type made by [Small].
func (d DType) Format() (smallfloat.Format, bool) {
	return smallfloat.Format(d & 0xff), d.class() == classSmall
}

// Real returns the type of a complex type's parts, and any other type unchanged.
func (d DType) Real() DType {
	if d.IsComplex() {
		return classFloat | d&0xff/2
	}
	return d
}

// Bits returns the width of an element's encoding.
func (d DType) Bits() int {
	if f, ok := d.Format(); ok {
		return f.Bits()
	}
	return int(d & 0xff)
}

// Precision returns the significand bits, with the implicit one, of a
// floating-point type or of a complex type's parts.
func (d DType) Precision() int {
	if f, ok := d.Format(); ok {
		return f.Precision()
	}
	if d.Real() == Float32 {
		return 24
	}
	return 53
}

// Storage returns the Go type that holds an element in memory: Uint8 for Bool,
// Float32 for the small floats, and the next wider Go integer for odd widths.
func (d DType) Storage() DType {
	switch d.class() {
	case classSmall:
		return Float32
	case classBool:
		return Uint8
	}
	return d.class() | max(8, DType(1)<<bits.Len8(uint8(d)-1))
}

// Size returns the bytes that an element takes in memory.
func (d DType) Size() int { return int(d.Storage()&0xff) / 8 }

// Limits returns the least and the greatest value of an integer type.
func (d DType) Limits() (least int64, greatest uint64) {
	if d.IsSigned() {
		return -1 << (d.Bits() - 1), 1<<(d.Bits()-1) - 1
	}
	return 0, math.MaxUint64 >> (64 - d.Bits())
}

// String returns MLIR's spelling, such as "ui8" or "complex<f32>".
func (d DType) String() string {
	width := strconv.Itoa(int(d & 0xff))
	switch d.class() {
	case classBool, classInt:
		return "i" + width
	case classUint:
		return "ui" + width
	case classFloat:
		return "f" + width
	case classSmall:
		return smallfloat.Format(d & 0xff).String()
	case classComplex:
		return "complex<" + d.Real().String() + ">"
	}
	return "none"
}
