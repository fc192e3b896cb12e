package kernel

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// Conversion returns the loop that converts between element types. It rounds
// once. As in XLA, a float saturates an integer type, and NaN becomes zero.
func Conversion(from, to tensor.DType) Loop {
	if from == to {
		return Copy
	}
	switch from.Storage() {
	case tensor.Int8:
		return convertFrom[int8](from, to)
	case tensor.Int16:
		return convertFrom[int16](from, to)
	case tensor.Int32:
		return convertFrom[int32](from, to)
	case tensor.Int64:
		return convertFrom[int64](from, to)
	case tensor.Uint8:
		return convertFrom[uint8](from, to)
	case tensor.Uint16:
		return convertFrom[uint16](from, to)
	case tensor.Uint32:
		return convertFrom[uint32](from, to)
	case tensor.Uint64:
		return convertFrom[uint64](from, to)
	case tensor.Float32:
		return convertFrom[float32](from, to)
	case tensor.Float64:
		return convertFrom[float64](from, to)
	}
	if to.IsComplex() {
		return Conversion(from.Real(), to.Real())
	}
	realPart, convert := Elementwise("real", from), Conversion(from.Real(), to)
	return func(dst, x, _, _ []byte) {
		parts := tensor.New(from.Real(), int64(len(x)/from.Size())).Bytes()
		realPart(parts, x, nil, nil)
		convert(dst, parts, nil, nil)
	}
}

func convertFrom[F ordered](from, to tensor.DType) Loop {
	if f, ok := to.Format(); ok {
		return unary(func(a F) float32 { return float32(f.Round(roundToOdd(a))) })
	}
	if to == tensor.Bool {
		return unary(func(a F) uint8 { return truth(a != 0) })
	}
	switch to.Storage() {
	case tensor.Int8:
		return convertToInt[F, int8](from, to)
	case tensor.Int16:
		return convertToInt[F, int16](from, to)
	case tensor.Int32:
		return convertToInt[F, int32](from, to)
	case tensor.Int64:
		return convertToInt[F, int64](from, to)
	case tensor.Uint8:
		return convertToInt[F, uint8](from, to)
	case tensor.Uint16:
		return convertToInt[F, uint16](from, to)
	case tensor.Uint32:
		return convertToInt[F, uint32](from, to)
	case tensor.Uint64:
		return convertToInt[F, uint64](from, to)
	case tensor.Float32:
		return cast[F, float32]
	case tensor.Float64:
		return cast[F, float64]
	case tensor.Complex64:
		return unary(func(a F) complex64 { return complex(float32(a), 0) })
	}
	return unary(func(a F) complex128 { return complex(float64(a), 0) })
}

func cast[F, T ordered](dst, x, _, _ []byte) {
	out := as[T](dst)
	for i, a := range as[F](x) {
		out[i] = T(a)
	}
}

func convertToInt[F ordered, T integer](from, to tensor.DType) Loop {
	if from.IsInteger() {
		return then(cast[F, T], wrap[T](to))
	}
	least, greatest := to.Limits()
	return func(dst, x, _, _ []byte) {
		out := as[T](dst)
		for i, a := range as[F](x) {
			switch v := float64(a); {
			case v >= float64(greatest):
				out[i] = T(greatest)
			case v <= float64(least):
				out[i] = T(least)
			case v != v:
				out[i] = 0
			default:
				out[i] = T(v)
			}
		}
	}
}

// roundToOdd converts to float64 so that a later, coarser rounding is still right:
// an integer too long to fit never lands on what would look like a tie.
func roundToOdd[F ordered](a F) float64 {
	x := float64(a)
	if math.Abs(x) >= 1<<53 && math.Float64bits(x)&1 == 0 {
		if F(x) < a {
			return math.Nextafter(x, math.Inf(1))
		} else if F(x) > a {
			return math.Nextafter(x, math.Inf(-1))
		}
	}
	return x
}

// Convert returns t with another element type.
func (k *Env) Convert(t *tensor.Tensor, to tensor.DType) *tensor.Tensor {
	if t.DType() == to {
		return t
	}
	return k.Map(Conversion(t.DType(), to), to, t)
}

// Bitcast reinterprets t's encodings. The narrower type's elements lie along a
// last dimension, the least significant first.
func (k *Env) Bitcast(t *tensor.Tensor, to tensor.DType) *tensor.Tensor {
	from, shape := t.DType(), t.Shape()
	if from.Bits() > to.Bits() {
		shape = append(slices.Clip(shape), int64(from.Bits()/to.Bits()))
	} else if from.Bits() < to.Bits() {
		shape = shape[:len(shape)-1]
	}
	out := k.New(to, shape...)
	if from == from.Storage() && to == to.Storage() && from.Real().Size() == to.Real().Size() {
		copy(out.Bytes(), t.Bytes())
		return out
	}
	src, dst := t.Parts(), out.Parts()
	srcBits, dstBits := src.DType().Bits(), dst.DType().Bits()
	for i := range dst.Len() {
		var word uint64
		for have := 0; have < dstBits; have += srcBits {
			at := i*dstBits + have
			word |= src.Bits(at/srcBits) >> (at % srcBits) << have
		}
		dst.SetBits(i, word)
	}
	return out
}

// Ints returns the elements of an integer tensor, the largest unsigned ones saturated.
func (k *Env) Ints(t *tensor.Tensor) []int64 {
	values := tensor.Data[int64](k.Convert(t, tensor.Int64))
	if t.DType() == tensor.Uint64 {
		for i, v := range values {
			if v < 0 {
				values[i] = math.MaxInt64
			}
		}
	}
	return values
}

// A Quantization maps stored integers to real values, with one scale and zero
// point for the tensor or one for each index along Dim.
type Quantization struct {
	Storage, Expressed tensor.DType
	Min, Max           int64
	Scales             []float64
	ZeroPoints         []int64
	Dim                int
}

// spread returns a tensor of the given shape that holds each element's scale or zero point.
func (q *Quantization) spread(k *Env, params *tensor.Tensor, shape []int64) *tensor.Tensor {
	if params.Len() == 1 {
		return k.Full(params, shape)
	}
	return k.Broadcast(params, shape, []int64{int64(q.Dim)})
}

func (q *Quantization) scales(k *Env, shape []int64) *tensor.Tensor {
	return q.spread(k, k.Convert(tensor.Of(q.Scales, int64(len(q.Scales))), q.Expressed), shape)
}

func (q *Quantization) zeroPoints(k *Env, dtype tensor.DType, shape []int64) *tensor.Tensor {
	return q.spread(k, k.Convert(tensor.Of(q.ZeroPoints, int64(len(q.ZeroPoints))), dtype), shape)
}

// Apply runs an elementwise op, named as for [Elementwise], whose result has its operands' type.
func (k *Env) Apply(op string, in ...*tensor.Tensor) *tensor.Tensor {
	return k.Map(Elementwise(op, in[0].DType()), in[0].DType(), in...)
}

// Dequantize returns the real values that t stands for.
func (k *Env) Dequantize(t *tensor.Tensor, q *Quantization) *tensor.Tensor {
	steps := k.Apply("subtract", k.Convert(t, tensor.Int64), q.zeroPoints(k, tensor.Int64, t.Shape()))
	return k.Apply("multiply", k.Convert(steps, q.Expressed), q.scales(k, t.Shape()))
}

// Quantize returns the stored integers nearest to t, ties to even.
func (k *Env) Quantize(t *tensor.Tensor, q *Quantization) *tensor.Tensor {
	steps := k.Apply("divide", k.Convert(t, q.Expressed), q.scales(k, t.Shape()))
	steps = k.Convert(k.Apply("add", steps, q.zeroPoints(k, q.Expressed, t.Shape())), tensor.Float64)
	nearest := unary(func(x float64) float64 { return math.RoundToEven(min(max(x, float64(q.Min)), float64(q.Max))) })
	return k.Convert(k.Map(nearest, tensor.Float64, steps), q.Storage)
}
