package registry_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// samples reads each testdata/ops*.mlir in the project. Together they must hold every op.
func samples(t *testing.T) (sources []ir.Source) {
	root := os.DirFS("../../..")
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if sample, _ := path.Match("ops*.mlir", path.Base(name)); err != nil || !sample || !holdsSamples(path.Dir(name)) {
			return err
		}
		text, err := fs.ReadFile(root, name)
		sources = append(sources, ir.Source{Name: name, Text: strings.ReplaceAll(string(text), "\r\n", "\n")})
		return err
	}))
	return sources
}

// holdsSamples reports whether dir is the testdata of a dialect, or of this package.
func holdsSamples(dir string) bool {
	owner := path.Base(path.Dir(dir))
	return path.Base(dir) == "testdata" && (owner == "registry" || spmd.Registry().DialectOf(owner+".op") != nil)
}

func load(t *testing.T, dialects *ir.Registry, src ir.Source) *ir.Module {
	t.Helper()
	m, err := ir.Parse(ir.NewContext(dialects), src)
	require.NoError(t, err)
	require.NoError(t, m.Verify())
	return m
}

func printed(t *testing.T, m *ir.Module, generic bool) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, m.Print(&text, ir.PrintOptions{Generic: generic}))
	return text.String()
}

func TestEveryOpRoundTrips(t *testing.T) {
	dialects, seen := spmd.Registry(), map[string]bool{}
	comments := regexp.MustCompile(`(?m)^//.*\n`)
	for _, src := range samples(t) {
		m := load(t, dialects, src)
		custom := printed(t, m, false)
		if !strings.Contains(src.Text, "CHECK") {
			require.Equal(t, strings.TrimSpace(comments.ReplaceAllString(src.Text, "")), strings.TrimSpace(custom), src.Name)
		}
		for _, text := range []string{custom, printed(t, m, true)} {
			require.Equal(t, custom, printed(t, load(t, dialects, ir.Source{Name: src.Name, Text: text}), false), src.Name)
		}
		for op := range m.Op().Walk() {
			seen[op.Name()] = true
		}
	}
	for _, d := range dialects.Dialects() {
		for _, def := range d.Ops {
			if !seen[def.Name] {
				t.Errorf("%s has no round trip: add it to an ops*.mlir in its dialect's testdata", def.Name)
			}
		}
	}
}

// TestDamagedOpsAreRefusedCleanly does to each sample op what the generic form
// lets a user do: it changes one property, one type or the number of operands.
func TestDamagedOpsAreRefusedCleanly(t *testing.T) {
	for _, src := range samples(t) {
		m := load(t, spmd.Registry(), src)
		attrs, types := damages(t, m)
		refused := 0
		for _, op := range slices.Collect(m.Op().Walk()) {
			verify := func() {
				err := op.Verify()
				if err == nil && op.NumRegions() == 0 {
					err = op.Fprint(new(strings.Builder), ir.PrintOptions{})
				}
				if err != nil {
					refused++
					require.NotContains(t, err.Error(), "internal error", "%s", src.Name)
				}
			}
			for _, prop := range op.Def().Props {
				old := op.Attr(prop.Name)
				for _, a := range attrs {
					op.SetAttr(prop.Name, a)
					verify()
				}
				op.SetAttr(prop.Name, old)
			}
			operands := op.Operands()
			for _, v := range slices.Concat(operands, op.Results(), regionValues(op)) {
				old := v.Type()
				for _, typ := range types {
					v.SetType(typ)
					verify()
				}
				v.SetType(old)
			}
			for n := range 2*len(operands) + 1 {
				op.SetOperands(slices.Concat(operands, operands)[:n])
				verify()
			}
			op.SetOperands(operands)
		}
		require.NotZero(t, refused, src.Name)
	}
}

// regionValues lists what op's regions take and return.
func regionValues(op ir.Op) (values []ir.Value) {
	for _, r := range op.Regions() {
		if r.NumBlocks() > 0 && r.Entry().Last().Valid() {
			values = slices.Concat(values, r.Entry().Args(), r.Entry().Last().Operands())
		}
	}
	return values
}

// damages returns awkward attributes and types, with all the properties that m has already.
func damages(t *testing.T, m *ir.Module) (attrs []ir.Attr, types []ir.Type) {
	list, err := m.Context().ParseAttr(`[unit, true, "", @absent, [], [[]], {}, 0, -1, 9223372036854775807, -9223372036854775808, -1 : i32,
		array<i64>, array<i64: -1>, array<i64: 0, 0>, array<i64: 9223372036854775807>, array<i64: -9223372036854775808>,
		array<i1: true, false>, array<i32: 7, 7>, dense<> : tensor<0x0xi64>, dense<-9223372036854775808> : tensor<1x2xi64>,
		dense<0> : tensor<1000000000x2xi64>, [dense<0> : tensor<4000000000xindex>]]`)
	require.NoError(t, err)
	attrs = append([]ir.Attr{nil}, list.(*ir.ArrayAttr).Elems()...)
	for op := range m.Op().Walk() {
		for _, a := range op.Props().Entries() {
			if !op.Is(ir.Symbol) && !slices.Contains(attrs, a.Value) {
				attrs = append(attrs, a.Value)
			}
		}
	}
	tuple, err := m.Context().ParseType(`tuple<i32, tuple<>, !stablehlo.token, !stablehlo.future<>, tensor<*xf32>, tensor<f32>, tensor<i32>, tensor<i1>,
		tensor<0xf32>, tensor<?xf32>, tensor<?xi32>, tensor<0xi64>, tensor<?x?xi64>, tensor<?x?x?xf32>, tensor<2xindex>, tensor<2xi7>, tensor<2xf128>, memref<2xf32>, vector<2xi1>,
		tensor<9223372036854775807xf32>, tensor<4000000000xi64>, tensor<?xf32, #stablehlo.bounds<0>>, tensor<2xcomplex<f64>>,
		tensor<2x!quant.uniform<i8:f32, 1.0>>, tensor<2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>, tensor<2x!quant.uniform<i8:f32:5, {1.0}>>>`)
	require.NoError(t, err)
	return attrs, tuple.(*ir.TupleType).Elems()
}
