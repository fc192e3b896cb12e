package ir_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// longOps is well past the size from which a module is read, verified and printed on several cores.
const longOps = 10_000

// longFunction returns a function whose op i is line(i). That defines %i+1, and may use up to %i.
func longFunction(line func(i int) string) string {
	var text strings.Builder
	text.WriteString("func.func @f(%0: i32) -> i32 {\n")
	for i := range longOps {
		fmt.Fprintf(&text, "  %%%d = %s\n", i+1, line(i))
	}
	fmt.Fprintf(&text, "  return %%%d : i32\n}\n", longOps)
	return text.String()
}

func call(i int) string { return fmt.Sprintf("call @f(%%%d) : (i32) -> i32", i) }

// onCores returns what f gives with one core, and requires the same with more.
func onCores(t *testing.T, f func() string) string {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := f()
	for _, cores := range []int{2, 3, 8} {
		runtime.GOMAXPROCS(cores)
		require.True(t, f() == want, "the result differs on %d cores", cores)
	}
	return want
}

func TestConcurrentPrintingGivesTheSameText(t *testing.T) {
	text := longFunction(func(i int) string {
		switch i % 7 {
		case 0:
			return fmt.Sprintf(`"t.a"(%%%d) {n = %d} : (i32) -> i32 loc("layer%d"("model.py":%d:1))`, i, i%100, i%50, i%9)
		case 1:
			return fmt.Sprintf("\"t.b\"() ({\n^bb0(%%x: i32):\n\"t.c\"(%%x, %%%d) : (i32, i32) -> ()\n}) : () -> i32", i)
		case 2:
			return fmt.Sprintf(`"t.w"() {w = dense_resource<w%d> : tensor<1xi8>} : () -> i32`, 3*i/longOps)
		}
		return call(i)
	}) + `{-# dialect_resources: {builtin: {w2: "0x0100000002", w0: "0x0100000000", w1: "0x0100000001"}} #-}`
	for _, opts := range []ir.PrintOptions{{}, {Locations: true}, {Generic: true}} {
		printed := onCores(t, func() string {
			var out strings.Builder
			require.NoError(t, mustParse(t, text).Print(&out, opts))
			return out.String()
		})
		require.Contains(t, printed, `w2: "0x0100000002"`)
		require.True(t, mustParse(t, printed).Equal(mustParse(t, text)))
	}
}

func TestConcurrentReadingReportsTheFirstFault(t *testing.T) {
	for fault, message := range map[string]string{
		"call @g(%1) : (i32) -> i32":     "@g",
		"call @f(%10000) : (i32) -> i32": "operand 0 is not defined on every path",
		"call @f(%none) : (i32) -> i32":  "%none is not defined",
		"call @f(%1) : (i32) -> ?":       "expected a type",
	} {
		text := longFunction(func(i int) string {
			if i == 6000 || i == 9000 {
				return fault
			}
			return call(i)
		})
		got := onCores(t, func() string {
			_, err := ir.Parse(newContext(), ir.Source{Name: "in.mlir", Text: text})
			return fmt.Sprint(err)
		})
		require.Contains(t, got, "in.mlir:6002:")
		require.Contains(t, got, message)
	}
}

// A smallDisk holds that many bytes.
type smallDisk int

var errFull = errors.New("the disk is full")

func (d *smallDisk) Write(p []byte) (int, error) {
	if *d -= smallDisk(len(p)); *d < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestConcurrentPrintingReturnsErrors(t *testing.T) {
	broken := &ir.Dialect{Name: "bad", Ops: []*ir.OpDef{{
		Name: "bad.op", Results: []ir.ValueDef{{Name: "result"}}, Print: func(*ir.Printer, ir.Op) { panic("boom") },
	}}}
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect(), broken)), ir.Source{Text: longFunction(func(i int) string {
		if i == longOps-1 {
			return `"bad.op"() : () -> i32`
		}
		return call(i)
	})})
	require.NoError(t, err)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	require.ErrorContains(t, m.Print(io.Discard, ir.PrintOptions{}), "boom")
	require.ErrorIs(t, m.Print(new(smallDisk(200_000)), ir.PrintOptions{Generic: true}), errFull)
}

func TestReadingAndPrintingDoNotAllocatePerOp(t *testing.T) {
	text := longFunction(call)
	m := mustParse(t, text)
	require.Less(t, testing.AllocsPerRun(1, func() { mustParse(t, text) }), longOps/20.0)
	require.Less(t, testing.AllocsPerRun(1, func() { require.NoError(t, m.Print(io.Discard, ir.PrintOptions{})) }), longOps/20.0)
}
