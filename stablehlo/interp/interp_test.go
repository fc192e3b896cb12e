package interp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/check"
	"github.com/shardwright/shardwright/stablehlo/chlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

func dialects() []*ir.Dialect {
	return []*ir.Dialect{fn.Dialect(), quant.Dialect(), stablehlo.Dialect(), chlo.Dialect(), check.Dialect(), check.InterpreterDialect()}
}

func entry(t testing.TB, text string) fn.FuncOp {
	t.Helper()
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(dialects()...)), ir.Source{Name: "test.mlir", Text: text})
	require.NoError(t, err)
	f, err := interp.Entry(m, "")
	require.NoError(t, err)
	return f
}

func compile(t testing.TB, text string, opts interp.Options) *interp.Program {
	t.Helper()
	p, err := interp.Compile(entry(t, text), opts)
	require.NoError(t, err)
	return p
}

// TestEveryOpRuns demands that each registered op has a kernel, and a test that runs it.
func TestEveryOpRuns(t *testing.T) {
	files, err := filepath.Glob("testdata/*.mlir")
	require.NoError(t, err)
	ran := map[string]bool{"check.expect_serialized_eq": true} // it reads the files of another interpreter
	var mu sync.Mutex
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "errors.mlir") }) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		// Ops that only regroup values take no step, so whole blocks are counted. None here is left early.
		_, err = compile(t, string(text), interp.Options{Trace: func(_ int64, op ir.Op) {
			mu.Lock()
			defer mu.Unlock()
			for sibling := range op.Block().Ops() {
				ran[sibling.Name()] = true
			}
		}}).Run(t.Context())
		require.NoError(t, err, file)
	}
	var missing []string
	for _, dialect := range dialects() {
		for _, def := range dialect.Ops {
			if !ran[def.Name] && dialect.Name != "func" {
				missing = append(missing, def.Name)
			}
		}
	}
	require.Empty(t, missing)
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := compile(t, `func.func @main() {
	  %true = stablehlo.constant dense<true> : tensor<i1>
	  %0 = stablehlo.while(%go = %true) : tensor<i1> cond { stablehlo.return %go : tensor<i1> } do { stablehlo.return %go : tensor<i1> }
	  return
	}`, interp.Options{Trace: func(int64, ir.Op) { cancel() }})
	_, err := p.RunGrid(ctx, interp.Grid{Replicas: 2, Partitions: 2}, make([][]*tensor.Tensor, 4))
	require.ErrorIs(t, err, context.Canceled)
}

// chain returns a function that negates a megabyte n times, and keeps each result if asked to.
func chain(n int, keep bool) string {
	const t = "tensor<262144xf32>"
	var b strings.Builder
	fmt.Fprintf(&b, "func.func @main(%%0: %s) {\n", t)
	for i := range n {
		fmt.Fprintf(&b, "%%%d = stablehlo.negate %%%d : %s\n", i+1, i, t)
	}
	for i := 0; keep && i < n; i++ {
		fmt.Fprintf(&b, "check.expect_eq %%%d, %%%d : %s\n", i, i, t)
	}
	return b.String() + "return }"
}

func TestMemoryCountsLiveTensors(t *testing.T) {
	x, opts := tensor.New(tensor.Float32, 1<<18), interp.Options{MaxMemory: 3 << 20}
	_, err := compile(t, chain(20, false), opts).Run(t.Context(), x)
	require.NoError(t, err)

	_, err = compile(t, chain(20, true), opts).Run(t.Context(), x)
	require.ErrorIs(t, err, interp.ErrMemory)
	refusal, ok := errors.AsType[*interp.MemoryError](err)
	require.True(t, ok)
	_, err = compile(t, chain(20, true), interp.Options{MaxMemory: refusal.Needed}).Run(t.Context(), x)
	require.NoError(t, err, "the size that a refusal gives is enough")

	dynamic := strings.ReplaceAll(chain(20, true), "262144", "?")
	_, err = compile(t, dynamic, opts).Run(t.Context(), x)
	require.ErrorIs(t, err, interp.ErrMemory)
	require.ErrorContains(t, err, "test.mlir:4:", "the third result is the fourth megabyte")

	_, err = compile(t, chain(20, false), opts).RunGrid(t.Context(), interp.Grid{Replicas: 1, Partitions: 2}, [][]*tensor.Tensor{{x}, {x}})
	require.ErrorIs(t, err, interp.ErrMemory, "devices share the limit")
}

func TestBadCalls(t *testing.T) {
	p := compile(t, `func.func @main(%x: tensor<2xf32>) { return }`, interp.Options{})
	_, err := p.Run(t.Context())
	require.ErrorContains(t, err, "expected 1 arguments, got 0")
	_, err = p.Run(t.Context(), nil)
	require.ErrorContains(t, err, "argument 0 must be a tensor<2xf32>, but is a token")
	_, err = p.Run(t.Context(), tensor.New(tensor.Float64, 2))
	require.ErrorContains(t, err, "but is a tensor<2xf64>")
	_, err = p.RunGrid(t.Context(), interp.Grid{}, nil)
	require.ErrorContains(t, err, "a grid has 1 to")
	_, err = interp.Compile(fn.FuncOp{}, interp.Options{})
	require.Error(t, err)
}

func TestFaultyKernels(t *testing.T) {
	refused := errors.New("refused")
	for want, run := range map[string]func() ([]*tensor.Tensor, error){
		"refused":                           func() ([]*tensor.Tensor, error) { return nil, refused },
		"gave 0 results instead of 1":       func() ([]*tensor.Tensor, error) { return nil, nil },
		"must be a tensor<i32>, but is a t": func() ([]*tensor.Tensor, error) { return []*tensor.Tensor{tensor.New(tensor.Bool)}, nil },
		"internal error: broken":            func() ([]*tensor.Tensor, error) { panic("broken") },
	} {
		_, err := compile(t, "func.func @main() {\n%0 = stablehlo.custom_call @mine() : () -> tensor<i32>\nreturn }", interp.Options{
			CustomCalls: map[string]interp.Kernel{"mine": func(*interp.Device, ir.Op, []*tensor.Tensor) ([]*tensor.Tensor, error) { return run() }},
		}).Run(t.Context())
		require.ErrorContains(t, err, "test.mlir:2:6: error: stablehlo.custom_call: ")
		require.ErrorContains(t, err, want)
	}
}

func TestHooks(t *testing.T) {
	received, fed := map[string][4]float64{}, [4]string{}
	p := compile(t, `func.func @main(%x: tensor<8xbf16>, %token: !stablehlo.token) {
	  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>} : (tensor<8xbf16>) -> tensor<16xbf16>
	  %1 = "stablehlo.cross-replica-sum"(%x) {replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>} : (tensor<8xbf16>) -> tensor<8xbf16>
	  %2 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1], [2, 2]]> : tensor<2x2xi64>} : (tensor<8xbf16>) -> tensor<8xbf16>
	  %id = stablehlo.replica_id : tensor<ui32>
	  %3 = "stablehlo.outfeed"(%id, %token) : (tensor<ui32>, !stablehlo.token) -> !stablehlo.token
	  return
	}`, interp.Options{
		Observe: func(x interp.Transfer) {
			row := received[x.Op.Name()]
			row[x.Device] += x.Received
			received[x.Op.Name()] = row
		},
		Outfeed: func(device int64, values []*tensor.Tensor) { fed[device] = values[0].ElementString(0) },
	})
	x := tensor.New(tensor.Small(smallfloat.BF16), 8)
	_, err := p.RunGrid(t.Context(), interp.Grid{Replicas: 4, Partitions: 1}, slices.Repeat([][]*tensor.Tensor{{x, nil}}, 4))
	require.NoError(t, err)
	require.Equal(t, map[string][4]float64{
		"stablehlo.all_gather":         {16, 16, 16, 16},
		"stablehlo.cross-replica-sum":  {24, 24, 24, 24},
		"stablehlo.collective_permute": {0, 16, 0, 0},
	}, received)
	require.Equal(t, [4]string{"0", "1", "2", "3"}, fed)
}

func TestOneFunctionMustMeetAtOneOp(t *testing.T) {
	const branch = `{
	    %s = "stablehlo.cross-replica-sum"(%i) {replica_groups = dense<[[0, 1, 2]]> : tensor<1x3xi64>} : (tensor<i32>) -> tensor<i32>
	    stablehlo.return %s : tensor<i32> }`
	p := compile(t, `func.func @main(%i: tensor<i32>) {
	  %0 = "stablehlo.case"(%i) (`+branch+", "+branch+`) : (tensor<i32>) -> tensor<i32>
	  return }`, interp.Options{})
	var args [][]*tensor.Tensor
	for i := range int32(3) {
		args = append(args, []*tensor.Tensor{tensor.Of([]int32{i})})
	}
	for range 50 { // the report does not depend on who arrives first
		_, err := p.RunGrid(t.Context(), interp.Grid{Replicas: 3, Partitions: 1}, args)
		require.ErrorIs(t, err, interp.ErrDeadlock)
		require.EqualError(t, err, "test.mlir:3:11: error: stablehlo.cross-replica-sum: deadlock: device 0 waits here for devices [1 2]\n"+
			"test.mlir:5:11: note: devices [1 2] wait at this stablehlo.cross-replica-sum for device 0")
	}
}

// TestDotSumsInOrder compares a product that is large enough to be blocked and shared with the plain loop, bit for bit.
func TestDotSumsInOrder(t *testing.T) {
	const m, depth, n = 67, 301, 101
	a, b := wave(m, depth), wave(depth, n)
	results, err := compile(t, `func.func @main(%a: tensor<67x301xf32>, %b: tensor<301x101xf32>) -> tensor<67x101xf32> {
	  %0 = stablehlo.dot %a, %b : (tensor<67x301xf32>, tensor<301x101xf32>) -> tensor<67x101xf32>
	  return %0 : tensor<67x101xf32> }`, interp.Options{}).Run(t.Context(), a, b)
	require.NoError(t, err)
	want := make([]float32, m*n)
	for i := range want {
		for l := range depth {
			want[i] += float32(tensor.Data[float32](a)[i/n*depth+l] * tensor.Data[float32](b)[l*n+i%n])
		}
	}
	require.Equal(t, want, tensor.Data[float32](results[0]))
}

func wave(shape ...int64) *tensor.Tensor {
	t := tensor.New(tensor.Float32, shape...)
	for i := range t.Len() {
		t.SetFloat(i, float64(i*7919%1009)/504-1)
	}
	return t
}

func TestReductionsAllocateNothingPerElement(t *testing.T) {
	p, x := compile(t, `func.func @main(%x: tensor<100x500xf32>) {
	  %z = stablehlo.constant dense<0.0> : tensor<f32>
	  %0 = stablehlo.reduce(%x init: %z) across dimensions = [1] : (tensor<100x500xf32>, tensor<f32>) -> tensor<100xf32>
	    reducer(%a: tensor<f32>, %b: tensor<f32>) {
	      %more = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
	      %r = stablehlo.select %more, %a, %b : tensor<i1>, tensor<f32>
	      stablehlo.return %r : tensor<f32>
	    }
	  return }`, interp.Options{}), wave(100, 500)
	require.Less(t, testing.AllocsPerRun(5, func() {
		if _, err := p.Run(t.Context(), x); err != nil {
			t.Fatal(err)
		}
	}), 80.0)
}
