package compare

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

func isFinite(x float64) bool { return x-x == 0 }

// apart is the distance between two floats. It is 0 for two NaNs, and infinite if only one is NaN.
func apart(x, y float64) float64 {
	if x == y || x != x && y != y {
		return 0
	} else if d := x - y; d == d {
		return math.Abs(d)
	}
	return math.Inf(1)
}

// distance is how far apart element at of two tensors is. Complex numbers are compared part by part.
func distance(a, b *tensor.Tensor, at int) float64 {
	if a.DType().IsInteger() {
		if a.Int(at) == b.Int(at) {
			return 0
		}
		return max(math.Abs(a.Float(at)-b.Float(at)), 1)
	}
	x, y := a.Complex(at), b.Complex(at)
	return max(apart(real(x), real(y)), apart(imag(x), imag(y)))
}

func magnitude(t *tensor.Tensor, at int) float64 {
	z := t.Complex(at)
	return math.Hypot(real(z), imag(z))
}

// sample returns n values, or an even spread of them if they are many.
func sample(n int, value func(at int) float64) (values []float64) {
	for at := 0; at < n; at += n>>12 | 1 {
		values = append(values, value(at))
	}
	return values
}

// quantile sorts values and returns the one that so large a share of them lies below, or 0 if there is none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// sizes samples the magnitudes of the finite elements of t that are not zero.
func sizes(t *tensor.Tensor) []float64 {
	all := sample(t.Len(), func(at int) float64 { return magnitude(t, at) })
	return slices.DeleteFunc(all, func(size float64) bool { return size == 0 || !isFinite(size) })
}

// finiteShare is 1 for integers, tokens and empty tensors.
func finiteShare(t *tensor.Tensor) float64 {
	switch {
	case t == nil || t.Len() == 0 || t.DType().IsInteger():
		return 1
	case t.DType().Real() == tensor.Float64:
		return shareOfFinite(tensor.Data[float64](t.Parts()))
	}
	return shareOfFinite(tensor.Data[float32](t.Parts()))
}

func shareOfFinite[T float32 | float64](values []T) float64 {
	finite := 0
	for _, x := range values {
		if x-x == 0 {
			finite++
		}
	}
	return float64(finite) / float64(len(values))
}

// largest returns the greatest finite magnitude in a tensor of real floats.
func largest(t *tensor.Tensor) float64 {
	if t.DType() == tensor.Float64 {
		return largestOf(tensor.Data[float64](t))
	}
	return largestOf(tensor.Data[float32](t))
}

func largestOf[T float32 | float64](values []T) (peak float64) {
	for _, x := range values {
		if size := math.Abs(float64(x)); size > peak && isFinite(size) {
			peak = size
		}
	}
	return peak
}

// scatter maps a number to one that looks unrelated: the finalizer of SplitMix64.
func scatter(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// weight is a fixed number from 0.5 to 1.5 for each position.
func weight(at uint64) float64 { return 0.5 + float64((at+1)*0x9e3779b97f4a7c15>>40)/(1<<24) }

// A checksum stands for a tensor: sum differs for other elements or another
// order, and moves by a small part of norm if each element does.
type checksum struct{ sum, norm float64 }

func checksumOf(t *tensor.Tensor) (c checksum) {
	parts := t.Parts()
	for at := range parts.Len() {
		x := parts.Float(at)
		if x != x {
			x = math.Pi
		} else if math.Abs(x) > 1e8 { // or a mask's huge constant would drown the rest
			x = math.Copysign(math.Log(min(math.Abs(x), math.MaxFloat64)), x)
		}
		c.sum += x * weight(uint64(at))
		c.norm += x * x
	}
	c.norm = math.Sqrt(c.norm)
	return c
}

// tilesOf returns the origins of the tiles of one shape that lie wholly in a tensor of another, and how many tiles cover it.
func tilesOf(whole, tile []int64, limit int64) (origins [][]int64, count int64) {
	if len(whole) != len(tile) {
		return nil, 0
	}
	count = 1
	for d, size := range tile {
		if size < 1 || size > whole[d] {
			return nil, 0
		}
		if count *= (whole[d]-1)/size + 1; count > limit {
			return nil, 0
		}
	}
	origins = [][]int64{nil}
	for d, size := range tile {
		var longer [][]int64
		for _, origin := range origins {
			for at := int64(0); at+size <= whole[d]; at += size {
				longer = append(longer, append(slices.Clip(origin), at))
			}
		}
		origins = longer
	}
	return origins, count
}
