package emit

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/stablehlo"
)

// XLA puts the body of a per-device program in one fully manual computation, under its global signature.
func XLA(ctx context.Context, m *ir.Module) error {
	f, err := xlaEntry(m)
	if err != nil {
		return err
	}
	replicas, devices := sdy.DeviceCounts(f)
	if replicas > 1 {
		return f.Errorf("XLA's SPMD mode numbers devices as partitions, but this program has %d replicas; leave replica-count at 1", replicas)
	}
	restated, err := onOneMesh(f, devices)
	if err != nil {
		return err
	}
	stripForRuntime(m)
	sdy.SetDeviceCounts(m, 1, devices)
	for other := range fn.Funcs(m) {
		other.SetPrivate()
	}
	f.SetAttr(ir.SymbolVisibilityAttr, m.Context().StringAttr("public"))
	if err := rewrite.SymbolDCE(ctx, m.Op()); err != nil {
		return err
	}
	f.SetAttr(ir.SymbolNameAttr, m.Context().StringAttr("main"))
	if devices == 1 {
		return nil
	}
	if err := pinFFTLayouts(m); err != nil {
		return err
	}
	return restated.wrap(f)
}

// pinFFTLayouts keeps the result of each fft row-major. Next to a collective,
// XLA's CPU back end would pick another layout, and then refuse to run it.
func pinFFTLayouts(m *ir.Module) error {
	c := m.Context()
	for op := range m.Op().Walk() {
		if _, ok := ir.As[stablehlo.FftOp](op); !ok {
			continue
		}
		result := op.Result(0)
		minorToMajor := make([]int64, result.Tensor().Rank())
		for i := range minorToMajor {
			minorToMajor[i] = int64(len(minorToMajor) - 1 - i)
		}
		layout, err := c.DenseInts(c.TensorType([]int64{int64(len(minorToMajor))}, c.IndexType()), minorToMajor)
		if err != nil {
			return op.Errorf("%w", err)
		}
		pinned := stablehlo.CustomCall(ir.NewBuilder(ir.After(op), op.Loc()), op.ResultTypes(), op.Results(), "LayoutConstraint", false)[0]
		pinned.Def().SetAttr("operand_layouts", c.ArrayAttr([]ir.Attr{layout}))
		pinned.Def().SetAttr("result_layouts", c.ArrayAttr([]ir.Attr{layout}))
		result.ReplaceUsesIf(pinned, func(use ir.Use) bool { return use.Op != pinned.Def() })
	}
	return nil
}

// xlaEntry returns @main, or the only entry point.
func xlaEntry(m *ir.Module) (fn.FuncOp, error) {
	entries, err := perDeviceEntries(m)
	if err != nil {
		return fn.FuncOp{}, err
	}
	if main := m.Op().LookupSymbol("main"); main.Valid() {
		entries = slices.DeleteFunc(entries, func(f fn.FuncOp) bool { return f.Op != main })
	}
	if len(entries) != 1 || entries[0].Region(0).NumBlocks() != 1 {
		return fn.FuncOp{}, m.Errorf(m.Op().Loc(), "XLA runs one function with a body of one block; call it @main")
	}
	return entries[0], nil
}

// wrap moves the body of f into a manual computation, and makes its signature global.
func (s *oneMesh) wrap(f fn.FuncOp) error {
	m, c, ports := f.Module(), f.Context(), signature.Ports(f)
	if len(ports) == 0 {
		return f.Errorf("a manual computation takes its mesh from an argument or a result, and @main has neither; add one")
	}
	ref := sdy.MeshRef{Name: m.Op().FreshSymbolName("mesh")}
	sdy.DefineMesh(ir.NewBuilder(ir.AtStart(m.Body()), m.Op().Loc()), ref.Name, s.mesh)
	types, shardings := make([]ir.Type, len(ports)), make([]*sdy.Sharding, len(ports))
	for i, p := range ports {
		spec := s.specs[i]
		spec.Mesh = ref
		types[i], shardings[i] = p.TypeIn(f.Type()), sdy.NewSharding(c, spec)
		if tile, ok := types[i].(*ir.TensorType); ok {
			shape := slices.Clone(tile.Shape())
			for d := range shape {
				shape[d] *= s.mesh.Size(spec.Dims[d].Axes)
			}
			types[i] = tile.WithShape(shape)
		}
	}

	body, args := m.NewRegion(), len(f.Type().Inputs())
	body.TakeBlocks(f.Region(0))
	exit := body.Entry().Last()
	exitLoc := exit.Loc()
	sdy.Return(ir.NewBuilder(ir.Before(exit), exitLoc), exit.Operands()...)
	exit.Erase()

	entry := f.Region(0).AddBlock(nil)
	for i, t := range types[:args] {
		entry.AddArg(t, body.Entry().Arg(i).Loc())
	}
	b := ir.NewBuilder(ir.AtEnd(entry), exitLoc)
	manual := sdy.ManualComputation(b, entry.Args(), types[args:], shardings[:args], shardings[args:], s.mesh.Complement(nil), body)
	fn.Return(b, manual.Results()...)
	f.SetType(c.FuncType(types[:args], types[args:]))
	signature.SetShardings(f, shardings)
	return b.Err()
}
