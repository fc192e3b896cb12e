package bytecode_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

func newContext(dialects ...*ir.Dialect) *ir.Context {
	c := ir.NewContext(ir.NewRegistry(dialects...))
	c.AllowUnregistered = true
	return c
}

func parse(t testing.TB, c *ir.Context, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(c, ir.Source{Name: "builtin.mlir", Text: text})
	require.NoError(t, err)
	return m
}

func file(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func write(t testing.TB, m *ir.Module, version int) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, bytecode.Write(&out, m, bytecode.WriteOptions{Header: bytecode.Header{Version: version, Producer: "test"}}))
	return out.String()
}

func read(c *ir.Context, data string) (*ir.Module, error) {
	m, _, err := bytecode.Read(c, ir.Source{Name: "in", Text: data}, bytecode.ReadOptions{})
	return m, err
}

func mustRead(t testing.TB, c *ir.Context, data string) *ir.Module {
	t.Helper()
	m, err := read(c, data)
	require.NoError(t, err)
	return m
}

func located(t testing.TB, m *ir.Module) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, m.Print(&text, ir.PrintOptions{Locations: true}))
	return text.String()
}

// The files are from mlir-opt 19, with --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=N.
func TestEveryVersionFromMLIR(t *testing.T) {
	want := parse(t, newContext(), file(t, "builtin.mlir"))
	for version := range bytecode.Version + 1 {
		m, header, err := bytecode.Read(newContext(), ir.Source{Text: file(t, fmt.Sprintf("builtin.%d.mlirbc", version))}, bytecode.ReadOptions{})
		require.NoError(t, err)
		require.Equal(t, version, header.Version)
		require.Contains(t, header.Producer, "MLIR19")
		require.Equal(t, want.Op().String(), m.Op().String())
		require.Equal(t, "name", m.Written(m.Body().First().Loc()).Name())
		require.Equal(t, "builtin.mlir:28:3", m.Position(m.Body().Last().Loc()).String())
	}
}

func TestEveryVersionRoundTripsWithLocations(t *testing.T) {
	m := parse(t, newContext(), strings.Replace(file(t, "builtin.mlir"), `"b.py":5:6`, `"b.py":1:2 to :3, "b.py":1:2 to 4:5, "b.py":0:0`, 1))
	for version := range bytecode.Version + 1 {
		data := write(t, m, version)
		back := mustRead(t, newContext(), data)
		require.Equal(t, located(t, m), located(t, back))
		require.Equal(t, data, write(t, back, version))
	}
}

func TestPropertiesOfUnregisteredOps(t *testing.T) {
	m := parse(t, newContext(), `"my.op"() <{p = 1}> {a = 2} : () -> ()`)
	require.Equal(t, located(t, m), located(t, mustRead(t, newContext(), write(t, m, 5))))
	err := bytecode.Write(io.Discard, m, bytecode.WriteOptions{Header: bytecode.Header{Version: 4}})
	require.ErrorContains(t, err, "builtin.mlir:1:1: error: my.op: an unregistered op keeps its properties only from version 5")
}

type widthType struct {
	ir.TypeBase
	n int64
}

func (t *widthType) Print(p *ir.Printer) { p.Text("!toy.width<").Int(t.n).Text(">") }

func toy(props []ir.PropDef, extensions ...ir.Extension) *ir.Dialect {
	return &ir.Dialect{
		Name: "toy", Extensions: extensions,
		Ops: []*ir.OpDef{{Name: "toy.op", Props: props, Results: []ir.ValueDef{{Name: "result"}}}},
		ParseType: func(p *ir.Parser, _ string) ir.Type {
			p.Expect("<")
			defer p.Expect(">")
			return ir.InternType(p.Context(), &widthType{n: p.Int()})
		},
	}
}

func TestADialectWithoutAnEncodingIsStoredAsText(t *testing.T) {
	const text = `%0 = "toy.op"() : () -> !toy.width<300>`
	encoded := toy(nil, &bytecode.Encoding{
		ReadType:  func(r *bytecode.Reader, _ uint64) ir.Type { return ir.InternType(r.Context(), &widthType{n: r.Int()}) },
		WriteType: func(w *bytecode.Writer, t ir.Type) bool { w.Uint(7).Int(t.(*widthType).n); return true },
	})
	plain, binary := write(t, parse(t, newContext(toy(nil)), text), 6), write(t, parse(t, newContext(encoded), text), 6)
	require.Contains(t, plain, "!toy.width<300>")
	require.NotContains(t, binary, "width")
	for _, data := range []string{plain, binary} {
		require.Contains(t, mustRead(t, newContext(encoded), data).Op().String(), text)
	}
	_, err := read(newContext(), binary)
	require.ErrorContains(t, err, `the type with code 7 of dialect "toy" is unknown; that dialect is not registered`)
}

func TestPropertiesThatCameLater(t *testing.T) {
	before, after := []ir.PropDef{{Name: "b"}}, []ir.PropDef{{Name: "a", Optional: true}, {Name: "b"}}
	old := write(t, parse(t, newContext(toy(before)), `%0 = "toy.op"() <{b = 1}> : () -> i1 loc("f.py":7:1)`), 6)

	dated := toy(after, &bytecode.Encoding{LaterProps: map[string][]string{"toy.op": {"a"}}})
	m := mustRead(t, newContext(dated), old)
	require.Contains(t, m.Op().String(), "<{b = 1 : i64}>")
	require.Contains(t, mustRead(t, newContext(toy(before)), write(t, m, 6)).Op().String(), "<{b = 1 : i64}>")

	_, err := read(newContext(toy(after)), old)
	require.ErrorContains(t, err, "toy.op: its stored properties are not the 2 that are known")
	require.ErrorContains(t, err, "f.py:7:1: note: the op comes from here")
	_, err = read(newContext(), old)
	require.ErrorContains(t, err, `"toy.op" belongs to no registered dialect`)
}

func TestEveryTruncationNamesAByte(t *testing.T) {
	data := file(t, "builtin.6.mlirbc")
	for n := len(bytecode.Magic); n < len(data); n++ {
		_, err := read(newContext(), data[:n])
		require.Error(t, err, n)
		require.Regexp(t, `^in: error: at byte \d+: .*truncated`, err.Error())
	}
}

// survives demands an error that is not internal, or a module that can be printed and stored again.
func survives(t *testing.T, reg *ir.Registry, data string) {
	c := ir.NewContext(reg)
	c.AllowUnregistered = true
	m, err := read(c, data)
	if err == nil {
		var again strings.Builder
		require.NoError(t, m.Print(io.Discard, ir.PrintOptions{Locations: true}))
		if err = bytecode.Write(&again, m, bytecode.WriteOptions{Header: bytecode.Header{Version: bytecode.Version}}); err == nil {
			_, err = read(c, again.String())
		}
	}
	if err != nil {
		require.NotContains(t, err.Error(), "internal error")
	}
}

func TestEveryDamagedByteIsSurvived(t *testing.T) {
	reg, data := ir.NewRegistry(), []byte(file(t, "builtin.6.mlirbc"))
	for i, old := range data {
		for _, data[i] = range []byte{0, old + 2, 0xFF} {
			survives(t, reg, string(data))
		}
		data[i] = old
	}
}

func FuzzRead(f *testing.F) {
	for _, version := range []int{0, 4, 6} {
		f.Add(file(f, fmt.Sprintf("builtin.%d.mlirbc", version)))
	}
	f.Add(write(f, parse(f, newContext(fn.Dialect()), "func.func @f(%x: i1) { call @f(%x) : (i1) -> ()\n return }"), 6))
	reg := ir.NewRegistry(fn.Dialect())
	f.Fuzz(func(t *testing.T, data string) { survives(t, reg, data) })
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestNoCountAllocatesMoreThanTheFileCouldHold(t *testing.T) {
	const billion = "\x10\x40\x59\x73\x07"
	data := file(t, "builtin.6.mlirbc")
	for i := len(bytecode.Magic); i+len(billion) < len(data); i++ {
		bad := data[:i] + billion + data[i+len(billion):]
		require.Less(t, allocated(func() { read(newContext(), bad) }), uint64(8<<20), "at byte %d", i)
	}
}

func TestSharedPartsCannotExpandWithoutBound(t *testing.T) {
	for _, test := range []struct {
		width, depth int
		want         string
	}{{2, 60, "expands to more than 64 times"}, {1, ir.MaxNesting + 1, "nesting is deeper than the limit"}} {
		c := newContext()
		m, a := ir.NewModule(c), ir.Attr(c.UnitAttr())
		for range test.depth {
			a = c.ArrayAttr([]ir.Attr{a, a}[:test.width])
		}
		m.Op().SetAttr("my.attr", a)
		_, err := read(newContext(), write(t, m, 6))
		require.ErrorContains(t, err, test.want)
	}
}

func TestLargeConstantsAreNotCopied(t *testing.T) {
	const size = 4 << 20
	c, values := newContext(), bytes.Repeat([]byte{1, 2}, size/2)
	dense, err := c.DenseAttr(c.TensorType([]int64{size}, c.IntType(8)), values)
	require.NoError(t, err)
	m := ir.NewModule(c)
	m.Op().SetAttr("my.weights", c.ArrayAttr([]ir.Attr{c.UnitAttr(), dense, c.I64Attr(1)}))
	require.Less(t, allocated(func() { bytecode.Write(io.Discard, m, bytecode.WriteOptions{}) }), uint64(size/4))

	data := write(t, m, 6)
	got := ir.AttrOf[*ir.ArrayAttr](mustRead(t, newContext(), data).Op(), "my.weights").Elems()[1].(*ir.DenseAttr).Bytes()
	require.True(t, bytes.Equal(values, got))
	require.Same(t, unsafe.StringData(data[strings.Index(data, string(values[:64])):]), &got[0])
}

func TestANewerFormatIsNamed(t *testing.T) {
	_, err := read(newContext(), bytecode.Magic+"\x0fMLIR99\x00")
	require.ErrorContains(t, err, `version 7 of MLIR bytecode, from "MLIR99", and the newest known is 6`)
}

func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect()))
	m, _ := ir.Parse(c, ir.Source{Text: "func.func private @f(i32) -> f32"})
	var stored strings.Builder
	bytecode.Write(&stored, m, bytecode.WriteOptions{Header: bytecode.Header{Version: bytecode.Version, Producer: "example"}})

	back, header, _ := bytecode.Read(c, ir.Source{Text: stored.String()}, bytecode.ReadOptions{})
	fmt.Println(header.Producer, back.Body().First())
	// Output: example func.func private @f(i32) -> f32
}
