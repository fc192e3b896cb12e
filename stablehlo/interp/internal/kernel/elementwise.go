package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// A Loop applies an elementwise op to the memory of up to three operands, each
// with as many elements as dst. An operand may be dst itself.
type Loop func(dst, x, y, z []byte)

// Elementwise returns the loop of an op, named without its dialect, whose
// operands are of the given type. It returns nil if there is no such loop.
func Elementwise(op string, dtype tensor.DType) Loop {
	if dtype == tensor.Bool {
		return boolLoop(op)
	}
	switch dtype.Storage() {
	case tensor.Int8:
		return intLoop[int8](op, dtype)
	case tensor.Int16:
		return intLoop[int16](op, dtype)
	case tensor.Int32:
		return intLoop[int32](op, dtype)
	case tensor.Int64:
		return intLoop[int64](op, dtype)
	case tensor.Uint8:
		return intLoop[uint8](op, dtype)
	case tensor.Uint16:
		return intLoop[uint16](op, dtype)
	case tensor.Uint32:
		return intLoop[uint32](op, dtype)
	case tensor.Uint64:
		return intLoop[uint64](op, dtype)
	case tensor.Float32:
		return floatLoop[float32](op, dtype)
	case tensor.Float64:
		return floatLoop[float64](op, dtype)
	case tensor.Complex64:
		return complexLoop[complex64, float32](op)
	}
	return complexLoop[complex128, float64](op)
}

// Map applies a loop to whole tensors of one shape, among which a scalar stands for that shape full of it.
func (k *Env) Map(loop Loop, dtype tensor.DType, in ...*tensor.Tensor) *tensor.Tensor {
	const block = 2048 // elements; a repeated scalar, and what a loop passes over twice, stay in the first-level cache
	shape := slices.MaxFunc(in, func(a, b *tensor.Tensor) int { return a.Rank() - b.Rank() }).Shape()
	var out *tensor.Tensor
	if k.Spare != nil && k.Spare.DType() == dtype && slices.Contains(in, k.Spare) {
		out = k.Spare
	} else {
		out = k.blank(dtype, shape...)
	}
	n := int64(out.Len())
	var sources [3]source
	for i, t := range in {
		if sources[i].repeated = t.Rank() < len(shape); sources[i].repeated {
			t = k.Full(t, []int64{min(n, block)})
		} else {
			SameShape(shape, t.Shape())
		}
		sources[i].data, sources[i].size = t.Bytes(), int64(t.DType().Size())
	}
	if n <= block {
		loop(out.Bytes(), sources[0].data, sources[1].data, sources[2].data)
		return out
	}
	x, y, z := sources[0], sources[1], sources[2]
	inParallel(n, 32*block, func(first, end int64) {
		for at := first; at < end; at += block {
			length := min(block, end-at)
			loop(span(out, at, length), x.span(at, length), y.span(at, length), z.span(at, length))
		}
	})
	return out
}

// A source is the memory of an operand, or of one block of it if all are alike.
type source struct {
	data     []byte
	size     int64
	repeated bool
}

func (s source) span(at, n int64) []byte {
	if s.repeated {
		at = 0
	}
	return s.data[at*s.size : (at+n)*s.size]
}

// Copy is the loop of the identity.
func Copy(dst, x, _, _ []byte) { copy(dst, x) }

func unary[T, R number](f func(T) R) Loop {
	return func(dst, x, _, _ []byte) {
		out := as[R](dst)
		for i, a := range as[T](x) {
			out[i] = f(a)
		}
	}
}

func binary[T, R number](f func(a, b T) R) Loop {
	return func(dst, x, y, _ []byte) {
		out, b := as[R](dst), as[T](y)
		for i, a := range as[T](x) {
			out[i] = f(a, b[i])
		}
	}
}

// then returns a loop that runs loop and then fix on its result. Either may be nil.
func then(loop, fix Loop) Loop {
	if loop == nil || fix == nil {
		return loop
	}
	return func(dst, x, y, z []byte) {
		loop(dst, x, y, z)
		fix(dst, dst, nil, nil)
	}
}

func truth(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// operands views three buffers at one length, which spares the loops their bounds checks.
func operands[T number](dst, x, y []byte) (out, a, b []T) {
	out = as[T](dst)
	return out, as[T](x)[:len(out)], as[T](y)[:len(out)]
}

// ringLoop has the ops common to all numbers. The hottest are spelled out to spare a call per element.
func ringLoop[T number](op string) Loop {
	switch op {
	case "add":
		return func(dst, x, y, _ []byte) {
			out, a, b := operands[T](dst, x, y)
			for i := range out {
				out[i] = a[i] + b[i]
			}
		}
	case "subtract":
		return func(dst, x, y, _ []byte) {
			out, a, b := operands[T](dst, x, y)
			for i := range out {
				out[i] = a[i] - b[i]
			}
		}
	case "multiply":
		return func(dst, x, y, _ []byte) {
			out, a, b := operands[T](dst, x, y)
			for i := range out {
				out[i] = a[i] * b[i]
			}
		}
	case "negate":
		return func(dst, x, _, _ []byte) {
			out, a, _ := operands[T](dst, x, x)
			for i := range out {
				out[i] = -a[i]
			}
		}
	case "square":
		multiply := ringLoop[T]("multiply")
		return func(dst, x, _, _ []byte) { multiply(dst, x, x, nil) }
	}
	return nil
}

// orderedLoop relies on Go's min and max, which treat NaN and signed zeros as StableHLO does.
func orderedLoop[T ordered](op string) Loop {
	switch op {
	case "maximum":
		return binary(func(a, b T) T { return max(a, b) })
	case "minimum":
		return binary(func(a, b T) T { return min(a, b) })
	case "clamp":
		return func(dst, x, y, z []byte) {
			out, low, a := operands[T](dst, x, y)
			for i, high := range as[T](z) {
				out[i] = min(max(a[i], low[i]), high)
			}
		}
	case "sign":
		return unary(func(a T) T {
			if a > 0 || a < 0 {
				return T(truth(a > 0)) - T(truth(a < 0))
			}
			return a
		})
	case "EQ":
		return binary(func(a, b T) uint8 { return truth(a == b) })
	case "NE":
		return binary(func(a, b T) uint8 { return truth(a != b) })
	case "LT":
		return binary(func(a, b T) uint8 { return truth(a < b) })
	case "LE":
		return binary(func(a, b T) uint8 { return truth(a <= b) })
	case "GT":
		return binary(func(a, b T) uint8 { return truth(a > b) })
	case "GE":
		return binary(func(a, b T) uint8 { return truth(a >= b) })
	}
	return ringLoop[T](op)
}

// Compare returns the loop of a comparison such as "LT". Under the total order,
// -NaN < -Inf < -0 < +0 < +Inf < +NaN.
func Compare(direction string, dtype tensor.DType, totalOrder bool) Loop {
	if !totalOrder || !dtype.IsFloat() {
		return Elementwise(direction, dtype)
	}
	holds := outcomes(direction)
	if dtype == tensor.Float64 {
		return byTotalOrder[int64](holds, math.MaxInt64)
	}
	return byTotalOrder[int32](holds, math.MaxInt32)
}

// outcomes returns whether a comparison holds of a lesser, an equal and a greater left side.
func outcomes(direction string) [3]uint8 {
	var holds [3]uint8
	orderedLoop[uint8](direction)(holds[:], []byte{0, 1, 2}, []byte{1, 1, 1}, nil)
	return holds
}

// byTotalOrder compares floats by their bits, with the magnitude of negative ones flipped.
func byTotalOrder[T int32 | int64](holds [3]uint8, magnitude T) Loop {
	return binary(func(a, b T) uint8 {
		a, b = a^T(truth(a < 0))*magnitude, b^T(truth(b < 0))*magnitude
		return holds[truth(a >= b)+truth(a > b)]
	})
}

// Select returns the loop that picks y where x is true and z elsewhere.
func Select(dtype tensor.DType) Loop {
	switch dtype.Size() {
	case 1:
		return selectLoop[uint8]
	case 2:
		return selectLoop[uint16]
	case 4:
		return selectLoop[uint32]
	case 8:
		return selectLoop[uint64]
	}
	return selectLoop[complex128]
}

func selectLoop[T number](dst, pred, y, z []byte) {
	out, onTrue, onFalse := operands[T](dst, y, z)
	for i := range out {
		v, other := onFalse[i], onTrue[i]
		if pred[i] != 0 {
			v = other
		}
		out[i] = v
	}
}

func boolLoop(op string) Loop {
	if op == "add" {
		op = "or"
	}
	return intLoop[uint8](op, tensor.Uint(1))
}

// wrap returns the loop that brings stored values back into a type narrower than its storage.
func wrap[T integer](dtype tensor.DType) Loop {
	spare := 8*dtype.Size() - dtype.Bits()
	if spare == 0 {
		return nil
	}
	return unary(func(a T) T { return a << spare >> spare })
}

func intLoop[T integer](op string, dtype tensor.DType) Loop {
	switch op {
	case "EQ", "NE", "LT", "LE", "GT", "GE":
		return orderedLoop[T](op)
	}
	return then(unwrappedIntLoop[T](op, dtype.Bits()), wrap[T](dtype))
}

// unwrappedIntLoop follows XLA where the specification leaves the result open:
// x/0 has all bits set, x%0 is x, and a shift past the width moves every bit out.
func unwrappedIntLoop[T integer](op string, width int) Loop {
	spare := 64 - width
	unsigned := func(a T) uint64 { return uint64(a) << spare >> spare }
	switch op {
	case "and":
		return binary(func(a, b T) T { return a & b })
	case "or":
		return binary(func(a, b T) T { return a | b })
	case "xor":
		return binary(func(a, b T) T { return a ^ b })
	case "not":
		return unary(func(a T) T { return ^a })
	case "abs":
		return unary(func(a T) T {
			if a < 0 {
				return -a
			}
			return a
		})
	case "divide":
		return binary(func(a, b T) T {
			if b == 0 {
				return ^T(0)
			}
			return a / b
		})
	case "remainder":
		return binary(func(a, b T) T {
			if b == 0 {
				return a
			}
			return a % b
		})
	case "power":
		return binary(intPower[T])
	case "mulhi":
		return binary(func(a, b T) T {
			hi, lo := bits.Mul64(uint64(a), uint64(b))
			hi -= uint64(truth(a < 0))*uint64(b) + uint64(truth(b < 0))*uint64(a)
			return T(hi<<spare | lo>>width)
		})
	case "shift_left":
		return binary(func(a, b T) T { return a << unsigned(b) })
	case "shift_right_logical":
		return binary(func(a, b T) T { return T(unsigned(a) >> unsigned(b)) })
	case "shift_right_arithmetic":
		return binary(func(a, b T) T { return T(int64(a) << spare >> spare >> unsigned(b)) })
	case "popcnt":
		return unary(func(a T) T { return T(bits.OnesCount64(unsigned(a))) })
	case "count_leading_zeros":
		return unary(func(a T) T { return T(width - bits.Len64(unsigned(a))) })
	}
	return orderedLoop[T](op)
}

func intPower[T integer](base, exp T) T {
	if exp < 0 {
		if base != 1 && base+1 != 0 {
			return 0
		}
		exp &= 1
	}
	result := T(1)
	for ; exp != 0; exp >>= 1 {
		if exp&1 != 0 {
			result *= base
		}
		base *= base
	}
	return result
}
