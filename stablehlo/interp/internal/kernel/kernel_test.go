package kernel

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/tensor"
)

func newEnv() *Env { return &Env{Ctx: context.Background(), Left: math.MaxInt64, Pool: &Pool{}} }

// noise has a few infinities and zeros among its elements, if it is long.
func noise(random *rand.Rand, dtype tensor.DType, shape ...int64) *tensor.Tensor {
	t := tensor.New(dtype, shape...)
	for i := range t.Len() {
		t.SetFloat(i, random.NormFloat64())
	}
	for i := 0; t.Len() > 50 && i < 3; i++ {
		t.SetFloat(random.IntN(t.Len()), []float64{math.Inf(1), 0, math.Copysign(0, -1)}[i])
	}
	return t
}

// requireSame demands the same bits, but for those of NaNs.
func requireSame(t *testing.T, want, got *tensor.Tensor, what ...any) {
	t.Helper()
	for i := range want.Len() {
		if x, y := want.Float(i), got.Float(i); math.Float64bits(x) != math.Float64bits(y) && (x == x || y == y) {
			t.Fatalf("%v: element %d is %v instead of %v", what, i, y, x)
		}
	}
}

func TestEveryMicroKernelSumsInIndexOrder(t *testing.T) {
	testMicroKernels(t, tensor.Float32, append(vectorKernels32(), portable[float32]()))
	testMicroKernels(t, tensor.Float64, append(vectorKernels64(), portable[float64]()))
}

func testMicroKernels[T float](t *testing.T, dtype tensor.DType, kernels []microKernel[T]) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][4]int64{{1, 1, 1, 1}, {3, 8, 32, 5}, {2, 9, 33, 193}, {1, 200, 70, 400}, {1, 17, 700, 390}, {40, 31, 47, 64}} {
		batch, m, n, depth := size[0], size[1], size[2], size[3]
		a, b := noise(random, dtype, batch, m, depth), noise(random, dtype, batch, depth, n)
		want := tensor.New(dtype, batch, m, n)
		x, y, sums := as[T](a.Bytes()), as[T](b.Bytes()), as[T](want.Bytes())
		for at := range int64(len(sums)) {
			for l := range depth {
				sums[at] += T(x[at/n*depth+l] * y[(at/(m*n)*depth+l)*n+at%n])
			}
		}
		for _, micro := range kernels {
			got := tensor.New(dtype, batch, m, n)
			multiply(newEnv(), micro, destination{got, int(m * n), int(n)},
				asFactor(a, []int64{0}, []int64{1}, []int64{2}), asFactor(b, []int64{0}, []int64{2}, []int64{1}))
			requireSame(t, want, got, size, micro.rows, micro.cols)
		}
	}
}

func TestVectorLoopsRoundAsGoDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for op, f := range map[string]func(a, b float32) float32{
		"add": func(a, b float32) float32 { return a + b }, "subtract": func(a, b float32) float32 { return a - b },
		"multiply": func(a, b float32) float32 { return a * b }, "divide": func(a, b float32) float32 { return a / b },
		"sqrt": func(a, _ float32) float32 { return float32(math.Sqrt(float64(a))) },
	} {
		for _, n := range []int64{0, 7, 8, 61, 200_003} {
			a, b, want := noise(random, tensor.Float32, n), noise(random, tensor.Float32, n), tensor.New(tensor.Float32, n)
			for i := range want.Len() {
				want.SetFloat(i, float64(f(float32(a.Float(i)), float32(b.Float(i)))))
			}
			requireSame(t, want, newEnv().Apply(op, a, b), op, n)
		}
	}
}

func TestRunningSums(t *testing.T) {
	const n = 100
	counts := newEnv().Iota(tensor.Int32, []int64{2, n}, 1)
	sum := func(init int32, pad [2]int64) *tensor.Tensor {
		w := Window{Size: []int64{1, n}, Strides: Ones(2), BaseDilations: Ones(2), Dilations: Ones(2), Padding: [][2]int64{{}, pad}}
		return newEnv().ReduceWindow([]*tensor.Tensor{counts}, []*tensor.Tensor{tensor.Of([]int32{init})}, w, Adder(tensor.Int32))[0]
	}
	forward, backward, offset := sum(0, [2]int64{n - 1, 0}), sum(0, [2]int64{0, n - 1}), sum(1, [2]int64{n - 1, 0})
	for at := range 2 * n {
		i := int64(at % n)
		require.Equal(t, i*(i+1)/2, forward.Int(at))
		require.Equal(t, n*(n-1)/2-i*(i-1)/2, backward.Int(at))
		require.Equal(t, i*(i+1)/2+n-i, offset.Int(at), "an initial value that counts does so for each element of padding")
	}
}

func TestLargeTransposes(t *testing.T) {
	k := newEnv()
	x := k.count(37, 101, 75)
	for _, perm := range [][]int64{{2, 1, 0}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {1, 0, 2}} {
		y, strides := k.Transpose(x, perm), Pick(tensor.Strides(x.Shape()), perm)
		for at, from := range tensor.Data[int64](y) {
			if from != offsetOf(y.Index(at), strides) {
				t.Fatalf("%v: element %d comes from %d", perm, at, from)
			}
		}
	}
}
