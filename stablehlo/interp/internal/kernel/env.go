// Package kernel is the interpreter's arithmetic: StableHLO's ops on flat typed
// slices, with no knowledge of the IR.
//
// Kernels change no operand but [Env.Spare], and may return them. They trust static
// shapes to have been verified, and allocate only through an [Env].
package kernel

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// An Env bounds the memory and the time of one device's kernels.
type Env struct {
	Ctx  context.Context
	Left int64 // bytes that may still be allocated
	Pool *Pool
	// Allocated lists the [Large] buffers that kernels have taken, for the caller to put back or keep.
	Allocated [][]byte
	// Spare is an operand that [Env.Map] or [Env.DynamicUpdateSlice] may write its result over.
	Spare *tensor.Tensor
	work  int64 // since Ctx was last looked at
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
	t, reused := k.allocate(dtype, shape)
	if reused {
		clear(t.Bytes())
	}
	return t
}

// blank is like New for a tensor whose every element the caller sets.
func (k *Env) blank(dtype tensor.DType, shape ...int64) *tensor.Tensor {
	t, _ := k.allocate(dtype, shape)
	return t
}

func (k *Env) allocate(dtype tensor.DType, shape []int64) (t *tensor.Tensor, reused bool) {
	for _, size := range shape {
		if size < 0 {
			Failf("the shape %v has a negative size", shape)
		}
	}
	size := tensor.Footprint(dtype, shape)
	if size > k.Left {
		panic(Abort{OutOfMemory{tensor.TypeString(dtype, shape)}})
	}
	if k.Left -= size; size < Large {
		return tensor.New(dtype, shape...), false
	}
	if buffer := k.Pool.take(int(size)); buffer != nil {
		t, reused = tensor.FromBytes(dtype, buffer, shape...), true
	} else {
		t = tensor.New(dtype, shape...)
	}
	k.Allocated = append(k.Allocated, t.Bytes())
	return t, reused
}

// inParallel calls f for stretches that make up [0, n), on all processors if there
// are several of at least grain. f must not abort, and should stop once Ctx is done.
func inParallel(n, grain int64, f func(first, end int64)) {
	if n < 2*grain {
		f(0, n)
		return
	}
	procs := int64(runtime.GOMAXPROCS(0))
	length := max(grain, n/(4*procs)) // a few for each processor, as some may be busy with other devices
	var next atomic.Int64
	work := func() {
		for end := next.Add(length); end-length < n; end = next.Add(length) {
			f(end-length, min(end, n))
		}
	}
	var workers sync.WaitGroup
	for range min(procs, n/length) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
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
