package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// onChannel reports whether a collective names a channel, on which it meets its peers even if its results go unused.
func onChannel(op ir.Op) bool { return op.Props().Get("channel_handle") != nil }

func inferProcessID(op ir.Op) ([]ir.Type, error) {
	c := op.Context()
	return []ir.Type{c.TensorType(nil, c.UintType(32))}, nil
}

// groupRules says what an op demands of its replica_groups.
type groupRules struct {
	// unique, ids and channel label the rules on repeats, on the range of ids, and on use_global_device_ids.
	unique, ids, channel string
	// ragged groups may be padded with -1; partial ones need not hold every process.
	ragged, partial bool
}

func (r groupRules) verify(op ir.Op) error {
	props := op.Props()
	global := props.Get("use_global_device_ids") != nil
	if global && prop.Value[Channel](props.Get("channel_handle")).Handle <= 0 {
		return spec.Errorf(r.channel, "use_global_device_ids needs a channel_handle with a positive handle")
	}
	table, listed := props.Get("replica_groups").(*ir.DenseAttr)
	if !listed {
		return nil
	}
	ids := table.Ints()
	if r.ragged {
		ids = slices.DeleteFunc(ids, func(id int64) bool { return id == -1 })
	}
	if global && len(ids) == 0 {
		return spec.Errorf(r.ids, "use_global_device_ids needs replica_groups that list the devices")
	}
	if err := cmp.Or(spec.AtLeast(r.ids, "an id in replica_groups", 0, ids...), spec.Unique(r.unique, "replica_groups", ids)); err != nil {
		return err
	}
	if !r.partial && len(ids) > 0 && slices.Max(ids) >= int64(len(ids)) {
		return spec.Errorf(r.ids, "the %d ids in replica_groups must be 0 to %d, but there is %d", len(ids), len(ids)-1, slices.Max(ids))
	}
	return nil
}

// verifyMeshGroups checks replica_groups that name a mesh, which belongs to another dialect, or that hold one.
// It is no part of inference, since an op that is being built may be in a region that sees no symbols yet.
func verifyMeshGroups(op ir.Op) error {
	g := prop.Value[MeshGroups](op.Props().Get("replica_groups"))
	if g.MeshName != "" && !op.LookupSymbol(g.MeshName).Valid() {
		return spec.Errorf("", "replica_groups names the mesh @%s, which this module lacks", g.MeshName)
	}
	for _, ref := range g.Axes {
		if g.MeshName == "" && !slices.ContainsFunc(g.Mesh.Axes, func(a MeshAxis) bool { return a.Name == ref.Name }) {
			return spec.Errorf("", "the mesh of replica_groups has no axis %q", ref.Name)
		}
	}
	return nil
}

// verifyScaled demands that whole is part with dimension d, which part has, some times as long.
func verifyScaled(label, partName, wholeName string, part, whole *ir.TensorType, d int64) error {
	ok := part.Rank() == whole.Rank()
	for i := 0; ok && i < part.Rank(); i++ {
		ok = i == int(d) || spec.SizesMatch(part.Dim(i), whole.Dim(i))
	}
	if !ok {
		return spec.Errorf(label, "the %s %s and the %s %s may differ only in dimension %d", partName, part, wholeName, whole, d)
	}
	if n, m := part.Dim(int(d)), whole.Dim(int(d)); n == 0 || m == 0 || n != ir.Dynamic && m != ir.Dynamic && m%n != 0 {
		return spec.Errorf(label, "in dimension %d, the size of the %s %s must be a positive multiple of that of the %s %s", d, wholeName, whole, partName, part)
	}
	return nil
}

func (op AllGatherOp) verify() error {
	if op.NumOperands() == 0 || op.NumResults() != op.NumOperands() {
		return spec.Errorf("C6", "needs at least one input, and a result for each")
	}
	for i, input := range op.Inputs() {
		if err := spec.InRange("C1", "all_gather_dim", input.Tensor().Rank(), op.AllGatherDim()); err != nil {
			return err
		}
		if err := cmp.Or(
			verifyScaled("C6", "input", "result", input.Tensor(), op.Result(i).Tensor(), op.AllGatherDim()),
			spec.SameElem("C6", "an input and its result", input, op.Result(i)),
		); err != nil {
			return err
		}
	}
	return cmp.Or(groupRules{unique: "C2", ids: "C4", channel: "C5"}.verify(op.Op), verifyMeshGroups(op.Op))
}

// combined gives the types of inputs that one region combines, each on its own.
func combined(label string, computation ir.Region, inputs []ir.Value) ([]ir.Type, error) {
	if len(inputs) == 0 {
		return nil, spec.Errorf("", "needs at least one input")
	}
	types := make([]ir.Type, len(inputs))
	for i, input := range inputs {
		elems, err := reducer{label: label, body: computation, inputs: inputs[i : i+1]}.verify()
		if err != nil {
			return nil, err
		}
		types[i] = input.Tensor().WithElem(elems[0])
	}
	return types, nil
}

func (op AllReduceOp) infer() ([]ir.Type, error) {
	types, err := combined("C5", op.Computation(), op.Inputs())
	return types, cmp.Or(groupRules{unique: "C1", ids: "C3", channel: "C4", ragged: true}.verify(op.Op), err)
}

func (op AllToAllOp) infer() ([]ir.Type, error) {
	split, concat, count := op.SplitDimension(), op.ConcatDimension(), op.SplitCount()
	if err := cmp.Or(
		spec.Require("", op.NumOperands() > 0, "needs at least one input"),
		spec.AtLeast("C4", "split_count", 1, count),
		groupRules{unique: "C5", ids: "C7"}.verify(op.Op),
	); err != nil {
		return nil, err
	}
	if table := ir.AttrOf[*ir.DenseAttr](op.Op, "replica_groups"); table != nil && table.Type().Dim(1) != count {
		return nil, spec.Errorf("C8", "each of replica_groups must have split_count members, %d, not %d", count, table.Type().Dim(1))
	}
	var a spec.Arith
	types := op.OperandTypes()
	for i, input := range op.Inputs() {
		t := input.Tensor()
		if err := cmp.Or(spec.InRange("C1", "split_dimension", t.Rank(), split), spec.InRange("C3", "concat_dimension", t.Rank(), concat)); err != nil {
			return nil, err
		}
		if err := divisible("C2", "the split dimension", t.Dim(int(split)), "split_count", count); err != nil {
			return nil, err
		}
		dims := spec.Dims(t)
		dims[split] = dims[split].Map(func(n int64) int64 { return n / count })
		dims[concat] = dims[concat].Map(func(n int64) int64 { return a.Mul(n, count) })
		types[i] = spec.TensorOf(op.Context(), dims, t.Elem())
	}
	return types, a.Err()
}

// rootedInputs returns the operands of a collective with a root, less the last if that names the roots.
func rootedInputs(labelSome, labelRoots string, op ir.Op, dynamicRoot bool) ([]ir.Value, error) {
	inputs := op.Operands()
	if !dynamicRoot {
		return inputs, spec.Require(labelSome, len(inputs) > 0, "needs at least one input")
	}
	n := len(inputs) - 1
	if n < 1 {
		return nil, spec.Errorf(labelRoots, "with has_dynamic_root, needs at least one input and then their roots")
	}
	c := op.Context()
	if want := c.TensorType([]int64{int64(n)}, c.IntType(32)); !spec.Compatible(want, inputs[n].Type()) {
		return nil, spec.Errorf(labelRoots, "with has_dynamic_root, the last operand holds a root for each input, so it must be %s, not %s", want, inputs[n].Type())
	}
	return inputs[:n], nil
}

func (op CollectiveBroadcastOp) infer() ([]ir.Type, error) {
	inputs, err := rootedInputs("C3", "C4", op.Op, op.HasDynamicRoot())
	return op.OperandTypes()[:len(inputs)], cmp.Or(err, groupRules{unique: "C1", ids: "C2", partial: true}.verify(op.Op))
}

func (op CollectiveReduceOp) infer() ([]ir.Type, error) {
	inputs, err := rootedInputs("", "", op.Op, op.HasDynamicRoot())
	if err := cmp.Or(err, groupRules{unique: "C1", ids: "C3", channel: "C4", ragged: true}.verify(op.Op)); err != nil {
		return nil, err
	}
	return combined("C5", op.Computation(), inputs)
}

func (op CollectivePermuteOp) infer() (ir.Type, error) {
	var sources, targets []int64
	for _, pair := range op.SourceTargetPairs() {
		sources, targets = append(sources, pair[0]), append(targets, pair[1])
	}
	return op.Input().Type(), cmp.Or(
		spec.Unique("C2", "the sources", sources),
		spec.Unique("C3", "the targets", targets),
		spec.AtLeast("C4", "a source", 0, sources...),
		spec.AtLeast("C4", "a target", 0, targets...),
	)
}

func (op ReduceScatterOp) verify() error {
	input, result, d := op.Input().Tensor(), op.Result(0).Tensor(), op.ScatterDimension()
	types, err := combined("C7", op.Computation(), op.Operands())
	if err := cmp.Or(
		spec.InRange("C2", "scatter_dimension", input.Rank(), d),
		groupRules{unique: "C3", ids: "C5", channel: "C6"}.verify(op.Op),
		verifyMeshGroups(op.Op),
		err,
	); err != nil {
		return err
	}
	if elem := types[0].(*ir.TensorType).Elem(); !spec.ElemsMatch(elem, result.Elem()) {
		return spec.Errorf("C9", "the result must have the region's element type, %s, not %s", elem, result.Elem())
	}
	return verifyScaled("C8", "result", "input", result, input, d)
}
