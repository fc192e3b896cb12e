// Package kernel is the interpreter's arithmetic: StableHLO's ops on flat typed
// slices, with no knowledge of the IR.
//
// Kernels never change their operands and may return them. They trust static
// shapes to have been verified, and allocate only through an [Env].
package kernel

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// An Env bounds the memory and the time of one device's kernels.
type Env struct {
	Ctx  context.Context
	Left int64 // bytes that may still be allocated
	work int64 // since Ctx was last looked at
}

// An Abort is the panic with which a kernel gives up. The interpreter recovers
// it at the op, which keeps error paths out of the numeric loops.
type Abort struct{ Err error }

// Failf aborts the running kernel.
func Failf(format string, args ...any) { panic(Abort{fmt.Errorf(format, args...)}) }

// An OutOfMemory says that an allocation was refused.
type OutOfMemory struct{ Type string }

func (e OutOfMemory) Error() string { return "no room for a " + e.Type }

// New returns a tensor of zeros, or aborts with [OutOfMemory].
func (k *Env) New(dtype tensor.DType, shape ...int64) *tensor.Tensor {
	for _, size := range shape {
		if size < 0 {
			Failf("the shape %v has a negative size", shape)
		}
	}
	size := tensor.Footprint(dtype, shape)
	if size > k.Left {
		panic(Abort{OutOfMemory{tensor.TypeString(dtype, shape)}})
	}
	k.Left -= size
	return tensor.New(dtype, shape...)
}

// Spend notes some elements' worth of work, and aborts if the run was cancelled.
func (k *Env) Spend(work int64) {
	if k.work += work + 16; k.work < 1<<16 {
		return
	}
	k.work = 0
	if k.Ctx.Err() != nil {
		panic(Abort{context.Cause(k.Ctx)})
	}
}

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float      interface{ float32 | float64 }
	ordered    interface{ integer | float }
	complexNum interface{ complex64 | complex128 }
	number     interface{ ordered | complexNum }
)

// as views memory from [tensor.Tensor.Bytes] as elements.
func as[T number](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(zero))
}

// span returns the memory of n elements from flat position at.
func span(t *tensor.Tensor, at, n int64) []byte {
	size := int64(t.DType().Size())
	return t.Bytes()[at*size : (at+n)*size]
}

// advance steps index through shape in row-major order, and back to zero after the last.
func advance(index, shape []int64) {
	for d := len(index) - 1; d >= 0; d-- {
		if index[d]++; index[d] < shape[d] {
			return
		}
		index[d] = 0
	}
}

func offsetOf(index, strides []int64) (offset int64) {
	for d, i := range index {
		offset += i * strides[d]
	}
	return offset
}
