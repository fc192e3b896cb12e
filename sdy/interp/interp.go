// Package interp runs programs that use the sdy dialect, on global tensors.
//
// In a global program, sdy's collectives, reshards and constraints are the
// identity, and a manual computation runs its body once for each coordinate of
// its manual axes. A per-device program runs on every device of its mesh, each
// with its own tiles. Package stablehlo/interp does the rest.
package interp

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/placement"
	"github.com/shardwright/shardwright/stablehlo"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
)

// Dialect returns the meaning of the sdy ops and meshes.
func Dialect() hlo.Dialect {
	return hlo.Dialect{Kernel: kernelOf, IsIdentity: isIdentity, IsConstant: isConstant, Forks: forks, Mesh: meshOf}
}

// Compile is [hlo.Compile] with [Dialect] added to the options.
func Compile(f fn.FuncOp, opts hlo.Options) (*hlo.Program, error) {
	opts.Dialects = append(slices.Clip(opts.Dialects), Dialect())
	return hlo.Compile(f, opts)
}

// Run runs f on global tensors. If [sdy.GlobalType] shows f to be a per-device
// function, Run gives each device its tiles and puts the results together: those of
// the first replica, if each holds the whole mesh.
func Run(ctx context.Context, f fn.FuncOp, args []*tensor.Tensor, opts hlo.Options) (_ []*tensor.Tensor, err error) {
	defer ir.Recover(&err, "", &f.Op)
	program, err := Compile(f, opts)
	if err != nil {
		return nil, err
	}
	global := sdy.GlobalType(f.Op)
	if devices := sdy.DevicesOf(f.Parent()); global == nil && devices.Replicas > 1 && !devices.MeshSpansReplicas {
		results, err := program.RunGrid(ctx, hlo.Grid{Replicas: devices.Replicas, Partitions: 1}, slices.Repeat([][]*tensor.Tensor{args}, int(devices.Replicas)))
		if err != nil {
			return nil, err
		}
		return results[0], nil
	} else if global == nil {
		return program.Run(ctx, args...)
	}
	p, err := placement.Of(f, global)
	if err != nil {
		return nil, err
	}
	tiles, err := p.Split(args, opts.MaxMemory)
	if err != nil {
		return nil, err
	}
	copies, err := p.Run(ctx, program, p.Grid, tiles)
	if err != nil {
		return nil, err
	}
	return p.Join(copies[0], opts.MaxMemory)
}

func isIdentity(op ir.Op) bool {
	switch op.Name() {
	case "sdy.reshard", "sdy.sharding_constraint", "sdy.propagation_barrier", "sdy.sharding_group",
		"sdy.data_flow_edge", "sdy.func_data_flow_edge":
		return true
	}
	return sdy.IsCollective(op)
}

func isConstant(op ir.Op) bool { return op.Name() == sdy.ConstantOp{}.OpName() }

func kernelOf(op ir.Op) hlo.Kernel {
	if manual, ok := ir.As[sdy.ManualComputationOp](op); ok {
		return manualKernel(manual)
	}
	if _, ok := ir.As[sdy.NamedComputationOp](op); ok {
		return callBody
	}
	return nil
}

func forks(op ir.Op) int64 {
	if manual, ok := ir.As[sdy.ManualComputationOp](op); ok && !manual.Mesh().IsEmpty() {
		return manual.Mesh().Size(manual.ManualAxes())
	}
	return 1
}

func callBody(d *hlo.Device, op ir.Op, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return d.Call(op.Region(0), args)
}

func meshOf(op ir.Op, name string) (stablehlo.Mesh, bool) {
	mesh := sdy.LookupMesh(op, sdy.MeshRef{Name: name})
	if mesh == nil {
		return stablehlo.Mesh{}, false
	}
	converted := stablehlo.Mesh{DeviceIDs: mesh.DeviceIDs()}
	for _, a := range mesh.Axes() {
		converted.Axes = append(converted.Axes, stablehlo.MeshAxis{Name: a.Name, Size: a.Size})
	}
	return converted, true
}
