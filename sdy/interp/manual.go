package interp

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/placement"
	"github.com/shardwright/shardwright/sdy/shard"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
)

// A manual runs a manual computation. One device stands for all those that
// differ only along free axes: the one whose free coordinates are zero.
type manual struct {
	op   sdy.ManualComputationOp
	mesh *sdy.Mesh
	axes []sdy.Axis
	// teams lists the devices that differ only along the manual axes. The first
	// team runs the body, unless the op is nested and its device is in another.
	teams   [][]int64
	in, out []*shard.Layout // whose device ids are places in a team
}

func manualKernel(op sdy.ManualComputationOp) hlo.Kernel {
	if op.Mesh().IsEmpty() || len(op.ManualAxes()) == 0 {
		return callBody
	}
	m := &manual{op: op, mesh: op.Mesh(), axes: op.ManualAxes()}
	m.teams = m.mesh.Groups(m.axes)
	var err error
	if m.in, err = m.layouts(op.InShardings()); err == nil {
		m.out, err = m.layouts(op.OutShardings())
	}
	if err != nil {
		return func(*hlo.Device, ir.Op, []*tensor.Tensor) ([]*tensor.Tensor, error) { return nil, err }
	}
	return m.run
}

func (m *manual) layouts(shardings []*sdy.Sharding) (layouts []*shard.Layout, err error) {
	manualPart := func(axes []sdy.Axis) []sdy.Axis {
		return slices.DeleteFunc(slices.Clone(axes), func(a sdy.Axis) bool { return !slices.Contains(m.axes, sdy.Axis{Name: a.Name}) })
	}
	layouts = make([]*shard.Layout, len(shardings))
	for i, s := range shardings {
		g := shard.Grid{Parts: m.mesh.Size(manualPart(s.Unreduced())), Reduction: s.Reduction()}
		for d := range s.Rank() {
			g.Counts = append(g.Counts, m.mesh.Size(manualPart(s.Axes(d))))
		}
		used := manualPart(slices.Concat(s.SplitAxes(), s.Unreduced()))
		for _, device := range m.mesh.Groups(slices.Concat(used, m.mesh.Subtract(m.axes, used)))[0] {
			g.Devices = append(g.Devices, m.mesh.ShardIndex(device, m.axes))
		}
		if layouts[i], err = shard.NewLayout(g); err != nil {
			return nil, err
		}
	}
	return layouts, nil
}

func (m *manual) run(d *hlo.Device, _ ir.Op, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
	team := m.teams[0]
	if d.Forked() {
		i := slices.IndexFunc(m.teams, func(team []int64) bool { return team[0] == d.Partition() })
		if i < 0 {
			return nil, m.op.Errorf("an axis is manual already in a manual computation that calls this one")
		}
		team = m.teams[i]
	}
	if len(operands) != len(m.in) || m.op.Body().Entry().Last().NumOperands() != len(m.out) {
		return nil, m.op.Errorf("cannot run on tuples")
	}
	args := make([][]*tensor.Tensor, len(team))
	for i, t := range operands {
		if t != nil {
			if err := d.Reserve(int64(len(t.Bytes()))); err != nil {
				return nil, err
			}
		}
		if err := placement.Deal(args, t, m.in[i]); err != nil {
			return nil, err
		}
	}
	tiles, err := d.Fork(m.op.Body(), m.mesh.NumDevices(), team, args)
	if err != nil {
		return nil, err
	}
	results := make([]*tensor.Tensor, len(m.out))
	for i, l := range m.out {
		if tiles[0][i] == nil {
			continue
		}
		shape := slices.Clone(tiles[0][i].Shape())
		for dim, count := range l.Grid().Counts {
			shape[dim] *= count
		}
		if err := d.Reserve(tensor.Footprint(tiles[0][i].DType(), shape)); err != nil {
			return nil, err
		}
		// The op promises that replicas agree, so the first speaks for all.
		if results[i], err = shard.Unshard(placement.Replicas(tiles, i, l)[0], l, shape); err != nil {
			return nil, err
		}
	}
	return results, nil
}
