//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// vectorKernels32 and vectorKernels64 list the micro-kernels that the processor can run, the widest first.
func vectorKernels32() []microKernel[float32] {
	return supported([]microKernel[float32]{{8, 32, tile32AVX512}, {4, 16, tile32AVX}})
}

func vectorKernels64() []microKernel[float64] {
	return supported([]microKernel[float64]{{8, 16, tile64AVX512}, {4, 8, tile64AVX}})
}

func supported[T float](kernels []microKernel[T]) []microKernel[T] {
	switch {
	case cpu.X86.HasAVX512F:
		return kernels
	case cpu.X86.HasAVX:
		return kernels[1:]
	}
	return nil
}

// vectorLoop32 returns the loop of an op on float32s, or nil.
func vectorLoop32(op string) vectorLoop {
	if !cpu.X86.HasAVX {
		return nil
	}
	return map[string]vectorLoop{"add": add32, "subtract": subtract32, "multiply": multiply32, "divide": divide32, "sqrt": sqrt32}[op]
}

//go:noescape
func tile32AVX512(depth int, a, b, c *float32, stride int)

//go:noescape
func tile64AVX512(depth int, a, b, c *float64, stride int)

//go:noescape
func tile32AVX(depth int, a, b, c *float32, stride int)

//go:noescape
func tile64AVX(depth int, a, b, c *float64, stride int)

//go:noescape
func add32(dst, x, y *byte, bytes int)

//go:noescape
func subtract32(dst, x, y *byte, bytes int)

//go:noescape
func multiply32(dst, x, y *byte, bytes int)

//go:noescape
func divide32(dst, x, y *byte, bytes int)

//go:noescape
func sqrt32(dst, x, y *byte, bytes int)
