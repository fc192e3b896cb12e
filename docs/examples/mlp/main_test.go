package main

// The hidden rows are [1 2 1 3] and [3 0 0 0], and w2 reads them as digits.
func Example() {
	main()
	// Output:
	// global: (tensor<2x2xf32>, tensor<2x4xf32>, tensor<4x1xf32>) -> tensor<2x1xf32>
	// device: (tensor<1x2xf32>, tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<1x1xf32>
	// result: tensor<2x1xf32> [[3121], [3]]
}
