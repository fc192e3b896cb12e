package emit

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/radix"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/stablehlo"
)

// A oneMesh is a signature on the whole axes of a single mesh, as a manual computation needs it.
type oneMesh struct {
	mesh  *sdy.Mesh
	specs []sdy.ShardingSpec // for each port, without their Mesh
	// foreign is set for each port whose sharding the mesh cannot express. Its spec cuts the
	// same tiles, but puts them on other devices.
	foreign []bool
}

// isOnly reports whether mesh is s.mesh, and the signature needs no other.
func (s *oneMesh) isOnly(mesh stablehlo.Mesh) bool {
	same := func(a stablehlo.MeshAxis, b sdy.MeshAxis) bool { return a == stablehlo.MeshAxis(b) }
	return slices.EqualFunc(mesh.Axes, s.mesh.Axes(), same) && slices.Equal(mesh.DeviceIDs, s.mesh.DeviceIDs()) && !slices.Contains(s.foreign, true)
}

// onOneMesh restates the signature of f. The signature may use several meshes
// and sub-axes, so it tries the device order of each of them, and cuts that into
// as many axes as it takes. The order that expresses the most ports wins.
func onOneMesh(f fn.FuncOp, devices int64) (best *oneMesh, err error) {
	ports := signature.Ports(f)
	var bases []*sdy.Mesh
	for _, p := range ports {
		s, mesh := p.Sharding(), p.Sharding().Mesh(f.Op)
		t, isTensor := p.TypeIn(f.Type()).(*ir.TensorType)
		_, isTuple := p.TypeIn(f.Type()).(*ir.TupleType)
		switch {
		case isTuple || isTensor && !t.Static():
			return nil, p.Errorf("is a %v, but XLA's SPMD mode takes only static tensors and tokens; use --emit=plain", p.TypeIn(f.Type()))
		case s.IsReplicated() || mesh.NumDevices() == 1:
		case mesh.NumDevices() != devices:
			return nil, p.Errorf("is on a mesh of %d devices, but the program has %d; give the meshes the same devices", mesh.NumDevices(), devices)
		case !slices.Contains(bases, mesh):
			bases = append(bases, mesh)
		}
	}
	for _, def := range sdy.GridMeshes(f.Module()) {
		if len(bases) == 0 && def.Mesh().NumDevices() == devices {
			bases = append(bases, def.Mesh())
		}
	}
	if len(bases) == 0 {
		all, err := sdy.NewMesh(f.Context(), []sdy.MeshAxis{{Name: "devices", Size: devices}}, nil)
		if err != nil {
			return nil, f.Errorf("%w", err)
		}
		bases = append(bases, all)
	}
	fewest := len(ports) + 1
	for _, base := range bases {
		restated, foreign, misfit := restate(f.Context(), base, ports)
		if err = cmp.Or(err, misfit); misfit == nil && foreign < fewest {
			if best, fewest = restated, foreign; foreign == 0 {
				break
			}
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

// partsOf lists the axes of each dimension of s, and last the unreduced ones.
func partsOf(s *sdy.Sharding) (parts [][]sdy.Axis) {
	for d := range s.Rank() {
		parts = append(parts, s.Axes(d))
	}
	return append(parts, s.Unreduced())
}

// restate expresses the shardings of ports on a mesh with the device order of base, and counts the foreign ones.
func restate(c *ir.Context, base *sdy.Mesh, ports []signature.Port) (restated *oneMesh, foreign int, err error) {
	cuts := chain{1, base.NumDevices()}
	digits := map[*sdy.Sharding][][]radix.Digit{} // for each of its parts; nil for a foreign one
	for _, p := range ports {
		s := p.Sharding()
		if _, known := digits[s]; !known && !s.IsReplicated() {
			digits[s] = cuts.express(base, s.Mesh(p.Func.Op), partsOf(s))
		}
		if !s.IsReplicated() && digits[s] == nil {
			if foreign++; len(s.Unreduced()) > 0 {
				return nil, 0, p.Errorf("has %v, which no one mesh expresses along with the rest of the signature, as XLA needs of an unreduced value; "+
					"put the signature on one mesh, or use --emit=plain with --manifest", s)
			}
		}
	}
	for _, a := range base.Axes() {
		cuts.add(base.Stride(sdy.Axis{Name: a.Name})) // keeps base's own axes where they fit
	}
	if foreign > 0 {
		cuts.toPrimes()
	}
	mesh, err := cuts.mesh(c, base)
	if err != nil {
		return nil, 0, err
	}
	restated = &oneMesh{mesh: mesh}
	for _, p := range ports {
		s := p.Sharding()
		spec := sdy.Whole(c, sdy.MeshRef{Inlined: mesh}, p.TypeIn(p.Func.Type())).Spec()
		for d, list := range digits[s] {
			if d < s.Rank() {
				spec.Dims[d].Axes = axesOfDigits(mesh, list)
			} else if len(list) > 0 {
				spec.Unreduced, spec.Reduction = mesh.Union(axesOfDigits(mesh, list)), s.Reduction()
			}
		}
		isForeign := !s.IsReplicated() && digits[s] == nil
		for d, idle := 0, mesh.Complement(nil); isForeign && d < s.Rank(); d++ {
			// The axes have prime sizes, so those that are left always make up the shards.
			shards := s.Mesh(p.Func.Op).Size(s.Axes(d))
			idle = slices.DeleteFunc(idle, func(a sdy.Axis) bool {
				fits := shards%mesh.AxisSize(a) == 0
				if fits {
					spec.Dims[d].Axes, shards = append(spec.Dims[d].Axes, a), shards/mesh.AxisSize(a)
				}
				return fits
			})
		}
		restated.specs, restated.foreign = append(restated.specs, spec), append(restated.foreign, isForeign)
	}
	return restated, foreign, nil
}

// express returns the digits of each list of axes of mesh, and adds their strides to c. If
// that cannot be done it returns nil, and leaves c as it is.
func (c *chain) express(base, mesh *sdy.Mesh, parts [][]sdy.Axis) (digits [][]radix.Digit) {
	cuts := slices.Clone(*c)
	for _, axes := range parts {
		list, ok := digitsOf(base, mesh, axes)
		for _, digit := range list {
			ok = ok && cuts.add(digit.Stride) && cuts.add(digit.Stride*digit.Size)
		}
		if !ok {
			return nil
		}
		digits = append(digits, list)
	}
	*c = cuts
	return digits
}

// toPrimes adds strides until each is a prime multiple of the one before.
func (c *chain) toPrimes() {
	for i := 0; i+1 < len(*c); i++ {
		factor := int64(2)
		for (*c)[i+1]/(*c)[i]%factor != 0 {
			factor++
		}
		c.add((*c)[i] * factor)
	}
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
