package interp_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

func benchmark(b *testing.B, text string, flops float64, args ...*tensor.Tensor) {
	p := compile(b, text, interp.Options{})
	b.ReportAllocs()
	for b.Loop() {
		_, err := p.Run(b.Context(), args...)
		require.NoError(b, err)
	}
	b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gflop/s")
}

// BenchmarkBillionFlops runs a two-layer perceptron, and a convolution, of 2^30 flops each.
func BenchmarkBillionFlops(b *testing.B) {
	b.Run("mlp", func(b *testing.B) {
		benchmark(b, `func.func @main(%x: tensor<256x512xf32>, %up: tensor<512x2048xf32>, %down: tensor<2048x512xf32>) -> tensor<256x512xf32> {
		  %0 = stablehlo.dot %x, %up : (tensor<256x512xf32>, tensor<512x2048xf32>) -> tensor<256x2048xf32>
		  %1 = stablehlo.tanh %0 : tensor<256x2048xf32>
		  %2 = stablehlo.dot %1, %down : (tensor<256x2048xf32>, tensor<2048x512xf32>) -> tensor<256x512xf32>
		  return %2 : tensor<256x512xf32> }`, 1<<30, wave(256, 512), wave(512, 2048), wave(2048, 512))
	})
	b.Run("convolution", func(b *testing.B) {
		benchmark(b, `func.func @main(%x: tensor<8x35x35x64xf32>, %w: tensor<4x4x64x64xf32>) -> tensor<8x32x32x64xf32> {
		  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
		    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<8x35x35x64xf32>, tensor<4x4x64x64xf32>) -> tensor<8x32x32x64xf32>
		  return %0 : tensor<8x32x32x64xf32> }`, 1<<30, wave(8, 35, 35, 64), wave(4, 4, 64, 64))
	})
}

func BenchmarkSum(b *testing.B) {
	benchmark(b, `func.func @main(%x: tensor<1024x1024xf32>) -> tensor<f32> {
	  %z = stablehlo.constant dense<0.0> : tensor<f32>
	  %0 = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0, 1] : (tensor<1024x1024xf32>, tensor<f32>) -> tensor<f32>
	  return %0 : tensor<f32> }`, 1<<20, wave(1024, 1024))
}
