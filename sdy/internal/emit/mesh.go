package emit

import (
	"slices"
	"strconv"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/radix"
	"github.com/shardwright/shardwright/sdy/internal/signature"
)

// A oneMesh is a signature on the whole axes of a single mesh, as a manual computation needs it.
type oneMesh struct {
	mesh  *sdy.Mesh
	specs []sdy.ShardingSpec // for each port, without their Mesh
}

// onOneMesh restates the signature of f. The signature may use several meshes
// and sub-axes, so it tries the device order of each of them, and cuts that into
// as many axes as it takes.
func onOneMesh(f fn.FuncOp, devices int64) (*oneMesh, error) {
	ports := signature.Ports(f)
	var bases []*sdy.Mesh
	for _, p := range ports {
		s, mesh := p.Sharding(), p.Sharding().Mesh(f.Op)
		t, isTensor := p.TypeIn(f.Type()).(*ir.TensorType)
		_, isTuple := p.TypeIn(f.Type()).(*ir.TupleType)
		switch {
		case isTuple || isTensor && !t.Static():
			return nil, p.Errorf("is a %v, but XLA's SPMD mode takes only static tensors and tokens; use --emit=plain", p.TypeIn(f.Type()))
		case mesh.IsMaximal() && devices > 1:
			return nil, p.Errorf("is on device %d alone, which a manual computation over all devices cannot express; "+
				"replicate it, or use --emit=plain with --manifest", mesh.Device(0))
		case !s.IsReplicated() && !slices.Contains(bases, mesh):
			bases = append(bases, mesh)
		}
	}
	if len(bases) == 0 {
		all, err := sdy.NewMesh(f.Context(), []sdy.MeshAxis{{Name: "devices", Size: devices}}, nil)
		if err != nil {
			return nil, f.Errorf("%w", err)
		}
		if bases = []*sdy.Mesh{all}; len(sdy.GridMeshes(f.Module())) > 0 {
			bases[0] = sdy.GridMeshes(f.Module())[0].Mesh()
		}
	}
	var first error
	for _, base := range bases {
		if restated, err := restate(f.Context(), base, ports); err == nil {
			return restated, nil
		} else if first == nil {
			first = err
		}
	}
	return nil, first
}

// restate expresses the shardings of ports on a mesh with the device order of base.
func restate(c *ir.Context, base *sdy.Mesh, ports []signature.Port) (*oneMesh, error) {
	cuts := chain{1, base.NumDevices()}
	digits := map[*sdy.Sharding][][]radix.Digit{} // of each dimension, and last of the unreduced axes
	for _, p := range ports {
		s := p.Sharding()
		if s.IsReplicated() || digits[s] != nil {
			continue
		}
		for d := range s.Rank() + 1 {
			axes := s.Axes(d)
			if d == s.Rank() {
				axes = s.Unreduced()
			}
			list, ok := digitsOf(base, s.Mesh(p.Func.Op), axes)
			for _, digit := range list {
				ok = ok && cuts.add(digit.Stride) && cuts.add(digit.Stride*digit.Size)
			}
			if !ok {
				return nil, p.Errorf("has %v, which no one mesh expresses along with the rest of the signature, as XLA needs; "+
					"put the signature on one mesh, or use --emit=plain with --manifest", s)
			}
			digits[s] = append(digits[s], list)
		}
	}
	for _, a := range base.Axes() {
		cuts.add(base.Stride(sdy.Axis{Name: a.Name})) // keeps base's own axes where they fit
	}
	mesh, err := cuts.mesh(c, base)
	if err != nil {
		return nil, err
	}
	restated := &oneMesh{mesh: mesh}
	for _, p := range ports {
		s := p.Sharding()
		var spec sdy.ShardingSpec
		if t, ok := p.TypeIn(p.Func.Type()).(*ir.TensorType); ok {
			spec.Dims = make([]sdy.Dim, t.Rank())
		}
		for d, list := range digits[s] {
			if d < s.Rank() {
				spec.Dims[d].Axes = axesOfDigits(mesh, list)
			} else if len(list) > 0 {
				spec.Unreduced, spec.Reduction = mesh.Union(axesOfDigits(mesh, list)), s.Reduction()
			}
		}
		restated.specs = append(restated.specs, spec)
	}
	return restated, nil
}

// digitsOf writes the shard index along axes of mesh as digits of the position in base, major to minor.
func digitsOf(base, mesh *sdy.Mesh, axes []sdy.Axis) (digits []radix.Digit, ok bool) {
	n := base.NumDevices()
	if mesh.NumDevices() != n {
		return nil, mesh.Size(axes) == 1
	}
	index := make([]int64, n)
	for position := range n {
		index[position] = mesh.ShardIndex(base.Device(position), axes)
	}
	return radix.Digits(index)
}

// axesOfDigits lists the axes of mesh that make up digits.
func axesOfDigits(mesh *sdy.Mesh, digits []radix.Digit) (axes []sdy.Axis) {
	for _, d := range digits {
		for _, a := range mesh.Axes() {
			if stride := mesh.Stride(sdy.Axis{Name: a.Name}); d.Stride <= stride && stride < d.Stride*d.Size {
				axes = append(axes, sdy.Axis{Name: a.Name})
			}
		}
	}
	return axes
}

// A chain lists the strides of a mesh and its size. Each divides the next.
type chain []int64

// add inserts a stride, unless that would break the chain.
func (c *chain) add(stride int64) bool {
	if slices.ContainsFunc(*c, func(other int64) bool { return other%stride != 0 && stride%other != 0 }) || stride > (*c)[len(*c)-1] {
		return false
	}
	if at, found := slices.BinarySearch(*c, stride); !found {
		*c = slices.Insert(*c, at, stride)
	}
	return true
}

// mesh returns the mesh with c's strides. An axis that base has too keeps its name.
func (c chain) mesh(ctx *ir.Context, base *sdy.Mesh) (*sdy.Mesh, error) {
	if base.NumDevices() == 1 {
		return base, nil
	}
	var axes []sdy.MeshAxis
	for i := len(c) - 2; i >= 0; i-- {
		axis := sdy.MeshAxis{Name: "part" + strconv.Itoa(len(axes)), Size: c[i+1] / c[i]}
		for base.AxisIndex(axis.Name) >= 0 {
			axis.Name += "_"
		}
		for _, a := range base.Axes() {
			if a.Size == axis.Size && base.Stride(sdy.Axis{Name: a.Name}) == c[i] {
				axis.Name = a.Name
			}
		}
		axes = append(axes, axis)
	}
	return sdy.NewMesh(ctx, axes, base.DeviceIDs())
}
