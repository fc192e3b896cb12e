package tensor

import "math"

// Int returns element i of an integer tensor. A ui64 above math.MaxInt64 wraps.
func (t *Tensor) Int(i int) int64 {
	spare := 64 - t.dtype.Bits()
	if t.dtype.IsSigned() {
		return int64(t.word(i)<<spare) >> spare
	}
	return int64(t.word(i))
}

// Float returns element i as a float64; of a complex element, the real part.
func (t *Tensor) Float(i int) float64 {
	switch t.dtype.Storage() {
	case Float32:
		return float64(reinterpret[float32](t.data)[i])
	case Float64:
		return reinterpret[float64](t.data)[i]
	case Complex64, Complex128:
		return real(t.Complex(i))
	case Uint64:
		return float64(t.word(i))
	}
	return float64(t.Int(i))
}

// Complex returns element i as a complex128.
func (t *Tensor) Complex(i int) complex128 {
	switch t.dtype {
	case Complex64:
		return complex128(reinterpret[complex64](t.data)[i])
	case Complex128:
		return reinterpret[complex128](t.data)[i]
	}
	return complex(t.Float(i), 0)
}

// SetInt sets element i to v, wrapped to an integer type's width or rounded to
// a floating-point type. A Bool becomes true unless v is zero.
func (t *Tensor) SetInt(i int, v int64) {
	switch {
	case !t.dtype.IsInteger():
		t.SetFloat(i, float64(v))
	case t.dtype == Bool:
		t.SetBits(i, min(uint64(v), 1))
	default:
		t.SetBits(i, uint64(v))
	}
}

// SetFloat sets element i to v, rounded to the tensor's type. An integer type
// takes v's whole part, as [Tensor.SetInt] does.
func (t *Tensor) SetFloat(i int, v float64) {
	if f, ok := t.dtype.Format(); ok {
		v = f.Round(v)
	}
	switch t.dtype.Storage() {
	case Float32:
		reinterpret[float32](t.data)[i] = float32(v)
	case Float64:
		reinterpret[float64](t.data)[i] = v
	case Complex64, Complex128:
		t.SetComplex(i, complex(v, 0))
	default:
		t.SetInt(i, int64(v))
	}
}

// SetComplex sets element i to v; in a real tensor, to v's real part.
func (t *Tensor) SetComplex(i int, v complex128) {
	switch t.dtype {
	case Complex64:
		reinterpret[complex64](t.data)[i] = complex64(v)
	case Complex128:
		reinterpret[complex128](t.data)[i] = v
	default:
		t.SetFloat(i, real(v))
	}
}

// Parts returns a tensor that shares the data of a complex t, with a last
// dimension for the real and imaginary part. Any other t is returned as it is.
func (t *Tensor) Parts() *Tensor {
	if !t.dtype.IsComplex() {
		return t
	}
	rank := len(t.shape)
	return &Tensor{append(t.shape[:rank:rank], 2), t.data, t.dtype.Real()}
}

// Bits returns the encoding of element i. For a complex tensor use [Tensor.Parts].
func (t *Tensor) Bits(i int) uint64 {
	if f, ok := t.dtype.Format(); ok {
		return uint64(f.Encode(widen(uint32(t.word(i)))))
	}
	return t.word(i) & (math.MaxUint64 >> (64 - t.dtype.Bits()))
}

// SetBits sets element i to the value that the low bits of b encode.
func (t *Tensor) SetBits(i int, b uint64) {
	spare := 64 - t.dtype.Bits()
	if f, ok := t.dtype.Format(); ok {
		b = uint64(narrow(f.Decode(uint32(b))))
	} else if t.dtype.IsSigned() {
		b = uint64(int64(b<<spare) >> spare)
	} else {
		b = b << spare >> spare
	}
	switch t.dtype.Size() {
	case 1:
		t.data[i] = uint8(b)
	case 2:
		reinterpret[uint16](t.data)[i] = uint16(b)
	case 4:
		reinterpret[uint32](t.data)[i] = uint32(b)
	default:
		reinterpret[uint64](t.data)[i] = b
	}
}

// word returns the storage of element i, zero-extended.
func (t *Tensor) word(i int) uint64 {
	switch t.dtype.Size() {
	case 1:
		return uint64(t.data[i])
	case 2:
		return uint64(reinterpret[uint16](t.data)[i])
	case 4:
		return uint64(reinterpret[uint32](t.data)[i])
	}
	return reinterpret[uint64](t.data)[i]
}

// widen and narrow convert between float32 bits and float64. The processor's
// own conversion would quiet a signalling NaN, which a bitcast must not do.
func widen(b uint32) float64 {
	if x := math.Float32frombits(b); x == x {
		return float64(x)
	}
	return math.Float64frombits(uint64(b>>31)<<63 | 0x7ff<<52 | uint64(b&(1<<23-1))<<29)
}

func narrow(x float64) uint32 {
	if x == x {
		return math.Float32bits(float32(x))
	}
	b := math.Float64bits(x)
	return uint32(b>>63)<<31 | 0xff<<23 | uint32(b>>29)&(1<<23-1)
}
