package kernel

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// Uniform draws from the scalars low up to, but without, high.
func (k *Env) Uniform(source *rand.Rand, low, high *tensor.Tensor, shape []int64) *tensor.Tensor {
	out := k.New(low.DType(), shape...)
	if !(low.Float(0) <= high.Float(0)) {
		Failf("the interval from %s to %s is empty", low.ElementString(0), high.ElementString(0))
	}
	for i := range out.Len() {
		if out.DType().IsInteger() {
			out.SetInt(i, low.Int(0)+int64(source.Uint64N(max(uint64(high.Int(0)-low.Int(0)), 1))))
			continue
		}
		u := source.Float64()
		if out.SetFloat(i, (1-u)*low.Float(0)+u*high.Float(0)); out.Float(i) >= high.Float(0) {
			out.SetFloat(i, low.Float(0)) // rounding reached the open end
		}
	}
	return out
}

// Normal draws with the given scalar mean and standard deviation.
func (k *Env) Normal(source *rand.Rand, mean, deviation *tensor.Tensor, shape []int64) *tensor.Tensor {
	out := k.New(mean.DType(), shape...)
	for i := range out.Len() {
		out.SetFloat(i, mean.Float(0)+deviation.Float(0)*source.NormFloat64())
	}
	return out
}

// RandomBits runs a counter-based generator of Salmon et al., Threefry-2x32-20
// or Philox-4x32-10, with its output laid out as XLA's. The state is a 64-bit
// key and then a counter.
func (k *Env) RandomBits(state *tensor.Tensor, threefry bool, dtype tensor.DType, shape []int64) (next, out *tensor.Tensor) {
	if state.DType().Bits() != 64 || state.Len() < 2 || state.Len() > 3 {
		Failf("the state is a %s; it must hold two or three 64-bit integers", state.TypeString())
	}
	next, out = k.Clone(state), k.New(dtype, shape...)
	if words := as[uint64](next.Bytes()); out.Len() == 0 {
		return next, out
	} else if threefry {
		fillThreefry(out, words)
	} else {
		fillPhilox(out, words)
	}
	return next, out
}

func fillThreefry(out *tensor.Tensor, state []uint64) {
	draw := func() uint64 {
		state[1]++
		return threefry(state[0], state[1]-1)
	}
	if out.DType().Bits() == 64 {
		for i := range out.Len() {
			out.SetBits(i, draw())
		}
		return
	}
	// A draw fills two neighbours along the first even dimension, or else the longest.
	shape := out.Shape()
	if len(shape) == 0 {
		shape = []int64{1}
	}
	dim := slices.IndexFunc(shape, func(size int64) bool { return size%2 == 0 })
	if dim < 0 {
		dim = slices.Index(shape, slices.Max(shape))
	}
	size, stride := int(shape[dim]), int(tensor.Strides(shape)[dim])
	for i := range out.Len() {
		if at := i / stride % size; at%2 == 0 {
			pair := draw()
			if out.SetBits(i, pair); at+1 < size {
				out.SetBits(i+stride, pair>>32)
			}
		}
	}
}

func threefry(key, counter uint64) uint64 {
	keys := [3]uint32{uint32(key), uint32(key >> 32), uint32(key) ^ uint32(key>>32) ^ 0x1bd11bda}
	rotations := [8]int{13, 15, 26, 6, 17, 29, 16, 24}
	x, y := uint32(counter)+keys[0], uint32(counter>>32)+keys[1]
	for round := range 20 {
		x += y
		y = bits.RotateLeft32(y, rotations[round%8]) ^ x
		if n := round/4 + 1; round%4 == 3 {
			x, y = x+keys[n%3], y+keys[(n+1)%3]+uint32(n)
		}
	}
	return uint64(y)<<32 | uint64(x)
}

func fillPhilox(out *tensor.Tensor, state []uint64) {
	high := state[2%len(state)] // a short state lends its key to the counter's high half
	for i := 0; i < out.Len(); {
		words := philox(state[0], state[1], high)
		if state[1]++; state[1] == 0 {
			high++
		}
		for w := 0; w < len(words) && i < out.Len(); i, w = i+1, w+1 {
			word := uint64(words[w])
			if out.DType().Bits() == 64 {
				w++
				word |= uint64(words[w]) << 32
			}
			out.SetBits(i, word)
		}
	}
	if len(state) > 2 {
		state[2] = high
	}
}

func philox(key, low, high uint64) [4]uint32 {
	x := [4]uint32{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
	k0, k1 := uint32(key), uint32(key>>32)
	for range 10 {
		hi0, lo0 := bits.Mul32(x[0], 0xd2511f53)
		hi1, lo1 := bits.Mul32(x[2], 0xcd9e8d57)
		x = [4]uint32{hi1 ^ x[1] ^ k0, lo1, hi0 ^ x[3] ^ k1, lo0}
		k0, k1 = k0+0x9e3779b9, k1+0xbb67ae85
	}
	return x
}
