//go:build !amd64 || purego

package kernel

func vectorKernels32() []microKernel[float32] { return nil }
func vectorKernels64() []microKernel[float64] { return nil }

func vectorLoop32(string) vectorLoop { return nil }
