package main

func Example() {
	main()
	// Output:
	// (tensor<4x4xf32>, tensor<4x3xf32>) -> tensor<4x3xf32>
	// equal on 8 devices
}
