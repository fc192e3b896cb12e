package tensor_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/dialect/tensor"
)

func Example() {
	t := tensor.Of([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	corner := t.Slice([]int64{0, 1}, []int64{2, 2})
	fmt.Println(corner, tensor.Data[float32](corner))
	// Output: tensor<2x2xf32> [[2, 3], [5, 6]] [2 3 5 6]
}

// The files were written by NumPy, with ml_dtypes for the types that it lacks.
func TestLoadNPY(t *testing.T) {
	const halves = " [[-1, -0.5, 0], [0.5, 1, 1.5]]"
	for _, c := range []struct {
		file string
		hint tensor.DType
		want string
	}{
		{"big_endian_v2", 0, "tensor<2x3xi16> [[-2, -1, 0], [1, 2, 3]]"},
		{"fortran_v3", 0, "tensor<2x3x2xf32> [[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]"},
		{"scalar", tensor.Float32, "tensor<f64> 2.5"},
		{"empty", 0, "tensor<0x3xui8> []"},
		{"bool", 0, "tensor<2x3xi1> [[false, false, false], [true, true, true]]"},
		{"complex", 0, "tensor<2xcomplex<f32>> [(1+2i), (-0-3i)]"},
		{"bf16", 0, "tensor<2x3xbf16>" + halves},
		{"f16", 0, "tensor<2x3xf16>" + halves},
		{"f8", tensor.Small(smallfloat.F8E4M3FN), "tensor<2x3xf8E4M3FN>" + halves},
		{"i4", tensor.Int(4), "tensor<2x3xi4> [[-2, -1, 0], [1, 2, 3]]"},
	} {
		got, err := tensor.LoadNPY("testdata/"+c.file+".npy", c.hint)
		require.NoError(t, err)
		require.Equal(t, c.want, got.String())
		again, err := tensor.DecodeNPY(tensor.EncodeNPY(got), c.hint)
		require.NoError(t, err)
		require.Equal(t, c.want, again.String())
	}
}

func TestNPYErrors(t *testing.T) {
	_, err := tensor.LoadNPY("testdata/text.npy", 0)
	require.ErrorContains(t, err, "text.npy: elements of type U1 are not supported")
	_, err = tensor.LoadNPY("testdata/f8.npy", tensor.Float32)
	require.ErrorContains(t, err, "opaque bytes")

	data := tensor.EncodeNPY(tensor.New(tensor.Float32, 2, 3))
	for n := range len(data) {
		_, err = tensor.DecodeNPY(data[:n], 0)
		require.Error(t, err)
	}
	require.EqualError(t, err, "the file is truncated: a tensor<2x3xf32> takes 24 bytes, and 23 follow the header")

	wide, err := tensor.DecodeNPY(tensor.EncodeNPY(tensor.Of([]int8{8})), tensor.Int(4))
	require.NoError(t, err)
	require.Equal(t, "tensor<i8> 8", wide.String(), "a value that does not fit must not wrap")
}

func FuzzDecodeNPY(f *testing.F) {
	files, err := filepath.Glob("testdata/*.npy")
	require.NoError(f, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := tensor.DecodeNPY(data, tensor.Int(4))
		if err != nil {
			return
		}
		again, err := tensor.DecodeNPY(tensor.EncodeNPY(got), tensor.Int(4))
		require.NoError(t, err)
		require.True(t, got.Equal(again))
	})
}

func TestBitsSurviveStorage(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.Bool, tensor.Int(2), tensor.Uint(4), tensor.Int16,
		tensor.Small(smallfloat.BF16), tensor.Small(smallfloat.F16), tensor.Small(smallfloat.F8E8M0FNU)} {
		x := tensor.New(dtype)
		for b := range uint64(1) << dtype.Bits() {
			if x.SetBits(0, b); x.Bits(0) != b {
				t.Fatalf("%v: %#x came back as %#x", dtype, b, x.Bits(0))
			}
		}
	}
}

func TestLongTensorsPrintShort(t *testing.T) {
	require.Equal(t, "tensor<2000xi8> [0, 0, 0, ..., 0, 0, 0]", tensor.New(tensor.Int8, 2000).String())
}

func TestLongTensorsOfSmallFloatsAreCodedAsShortOnesAre(t *testing.T) {
	for f := smallfloat.BF16; f <= smallfloat.F4E2M1FN; f++ {
		dtype := tensor.Small(f)
		long := tensor.New(dtype, 1<<16+1)
		for code := range 1 << 16 {
			long.SetBits(code, uint64(code))
		}
		long.SetFloat(1<<16, math.Float64frombits(0x7ff0_0000_4000_0001))
		var want []byte
		for i := range int64(long.Len()) {
			want = append(want, tensor.NPYElements(long.Slice([]int64{i}, []int64{1}))...)
		}
		require.True(t, bytes.Equal(want, tensor.NPYElements(long)), f)
		again, err := tensor.DecodeNPY(tensor.EncodeNPY(long), dtype)
		require.NoError(t, err)
		require.True(t, again.Slice(nil, []int64{1 << 16}).Equal(long.Slice(nil, []int64{1 << 16})), f)
	}
}
