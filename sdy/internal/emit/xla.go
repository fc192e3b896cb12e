package emit

import (
	"cmp"
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// XLA puts the body of a per-device program in one fully manual computation, under its global signature.
func XLA(ctx context.Context, m *ir.Module) error {
	f, err := xlaEntry(m)
	if err != nil {
		return err
	}
	replicas, devices := sdy.DeviceCounts(f)
	if sdy.DevicesOf(m.Op()).MeshSpansReplicas {
		return f.Errorf("XLA's SPMD mode numbers the devices of a mesh as partitions, but here they form %d replicas; leave replica-count at 1", replicas)
	}
	restated, err := onOneMesh(f, devices)
	if err != nil {
		return err
	}
	outer, err := outerShardings(f, restated)
	if err != nil {
		return err
	}
	stripForRuntime(m, restated)
	sdy.SetDeviceCounts(m, replicas, devices)
	for other := range fn.Funcs(m) {
		other.SetPrivate()
	}
	f.SetAttr(ir.SymbolVisibilityAttr, m.Context().StringAttr("public"))
	if err := rewrite.SymbolDCE(ctx, m.Op()); err != nil {
		return err
	}
	f.SetAttr(ir.SymbolNameAttr, m.Context().StringAttr("main"))
	if devices > 1 {
		if err := cmp.Or(refuseCustomPartitioning(m), pinFFTLayouts(m), restated.wrap(f, outer)); err != nil {
			return err
		}
	}
	return Verify(m)
}

// outerShardings returns the sharding of each foreign port, and nil for the others. Each is on
// the whole axes of an inlined mesh: XLA aborts on a sub-axis that another mesh cuts otherwise.
func outerShardings(f fn.FuncOp, restated *oneMesh) ([]*sdy.Sharding, error) {
	outer := make([]*sdy.Sharding, len(restated.specs))
	for i, p := range signature.Ports(f) {
		if !restated.foreign[i] {
			continue
		}
		alone, _, err := restate(f.Context(), p.Sharding().Mesh(f.Op), []signature.Port{p})
		if err != nil {
			return nil, err
		}
		outer[i] = sdy.NewSharding(f.Context(), alone.specs[0])
	}
	return outer, nil
}

func refuseCustomPartitioning(m *ir.Module) error {
	for op := range m.Op().Walk() {
		if call, ok := ir.As[stablehlo.CustomCallOp](op); ok && call.CallTargetName() == "CustomSPMDPartitioning" {
			return op.Errorf("a custom_partitioning is lowered by Python inside XLA's own partitioner, so XLA cannot run it on tiles; " +
				"write the function with shard_map instead")
		}
	}
	return nil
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

// bodies returns the names of the functions that custom calls take as their bodies.
func bodies(m *ir.Module) (names []string) {
	for op := range m.Op().Walk() {
		if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
			names = append(names, call.CalledComputations()...)
		}
	}
	return names
}

// xlaEntry returns the only entry point. JAX leaves the comparator of approx_max_k public, but that is none.
func xlaEntry(m *ir.Module) (fn.FuncOp, error) {
	entries, err := perDeviceEntries(m)
	if len(entries) > 1 {
		names := bodies(m)
		entries = slices.DeleteFunc(entries, func(f fn.FuncOp) bool { return f.SymbolName() != "main" && slices.Contains(names, f.SymbolName()) })
	}
	switch {
	case err != nil:
		return fn.FuncOp{}, err
	case len(entries) > 1:
		return fn.FuncOp{}, entries[1].Errorf("XLA runs one function, but @%s and @%s are both entry points; choose one with --func, or make the others private",
			entries[0].SymbolName(), entries[1].SymbolName())
	case len(entries) == 0 || entries[0].Region(0).NumBlocks() != 1:
		return fn.FuncOp{}, m.Errorf(m.Op().Loc(), "XLA runs one function with a body of one block; call it @main")
	}
	return entries[0], nil
}

// wrap moves the body of f into a manual computation, and makes its signature global.
// XLA reshards a port between its entry in outer, if it has one, and the manual computation.
func (s *oneMesh) wrap(f fn.FuncOp, outer []*sdy.Sharding) error {
	m, c, ports := f.Module(), f.Context(), signature.Ports(f)
	refs := map[*sdy.Mesh]sdy.MeshRef{}
	named := func(spec sdy.ShardingSpec) *sdy.Sharding {
		mesh := spec.Mesh.Inlined
		if _, ok := refs[mesh]; !ok {
			refs[mesh] = sdy.MeshRef{Name: m.Op().FreshSymbolName("mesh")}
			sdy.DefineMesh(ir.NewBuilder(ir.AtStart(m.Body()), m.Op().Loc()), refs[mesh].Name, mesh)
		}
		spec.Mesh = refs[mesh]
		return sdy.NewSharding(c, spec)
	}
	scalar := named(sdy.ShardingSpec{Mesh: sdy.MeshRef{Inlined: s.mesh}})
	types, inner := make([]ir.Type, len(ports)), make([]*sdy.Sharding, len(ports))
	for i, p := range ports {
		types[i], inner[i] = p.TypeIn(f.Type()), named(s.specs[i])
		if tile, ok := types[i].(*ir.TensorType); ok {
			shape := slices.Clone(tile.Shape())
			for d := range shape {
				shape[d] *= s.mesh.Size(inner[i].Axes(d))
			}
			types[i] = tile.WithShape(shape)
		}
	}
	if err := s.permuteForeign(f, outer); err != nil {
		return err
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
	operands, in := entry.Args(), inner[:args]
	if len(ports) == 0 { // a manual computation takes its mesh from an operand or a result
		operands, in = []ir.Value{local.Int(b, 0)}, []*sdy.Sharding{scalar}
		body.Entry().AddArg(operands[0].Type(), f.Loc())
	}
	// Constraints keep XLA's propagation from taking the axes of one mesh for those of the other.
	for i, own := range outer[:args] {
		if own != nil {
			operands[i] = sdy.ShardingConstraint(b, operands[i], inner[i])
		}
	}
	results := sdy.ManualComputation(b, operands, types[args:], in, inner[args:], s.mesh.Complement(nil), body).Results()
	for i, own := range outer {
		if own == nil {
			continue
		}
		if inner[i] = named(own.Spec()); i >= args {
			results[i-args] = sdy.ShardingConstraint(b, results[i-args], inner[i])
		}
	}
	fn.Return(b, results...)
	f.SetType(c.FuncType(types[:args], types[args:]))
	signature.SetShardings(f, inner)
	hoistInspections(f, named)
	return b.Err()
}

// permuteForeign moves the tiles of each foreign port of f between the devices that its own
// sharding names, where the body has them, and those that the manual computation names.
func (s *oneMesh) permuteForeign(f fn.FuncOp, outer []*sdy.Sharding) error {
	if !slices.Contains(s.foreign, true) {
		return nil
	}
	// holders lists all devices, those of one tile together, in the order of the tiles.
	holders := func(spec sdy.ShardingSpec) []int64 {
		mesh, axes := spec.Mesh.Inlined, sdy.NewSharding(f.Context(), spec).SplitAxes()
		return mesh.Groups(append(axes, mesh.Complement(axes)...))[0]
	}
	grid, exit := local.NewGrid(f.Module(), local.Options{}), f.Entry().Last()
	for i, p := range signature.Ports(f) {
		if !s.foreign[i] {
			continue
		}
		from, to, b := holders(s.specs[i]), holders(outer[i].Spec()), ir.NewBuilder(ir.AtStart(f.Entry()), p.Loc())
		if p.Result {
			from, to, b.At = to, from, ir.Before(exit)
		}
		pairs := make([][2]int64, len(from))
		for j := range pairs {
			pairs[j] = [2]int64{from[j], to[j]}
		}
		if d := grid.Device(b, s.specs[i].Mesh, s.mesh); p.Result {
			exit.SetOperand(p.Index, d.Send(exit.Operand(p.Index), pairs))
		} else {
			arg := f.Entry().Arg(p.Index)
			moved := d.Send(arg, pairs)
			arg.ReplaceUsesIf(moved, func(use ir.Use) bool { return use.Op != moved.Def() })
		}
		if b.Err() != nil {
			return b.Err()
		}
	}
	return nil
}
