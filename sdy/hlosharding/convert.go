package hlosharding

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/radix"
	"github.com/shardwright/shardwright/sdy/shard"
)

// FromSdy returns s on mesh as an iota (V2) where there is one, and otherwise
// as a list (V1). Those forms keep only which device holds what; see [Named].
func FromSdy(mesh *sdy.Mesh, s *sdy.Sharding, manualAxes ...sdy.Axis) (*Sharding, error) {
	l, err := exportLayout(mesh, s, manualAxes)
	if err != nil {
		return nil, err
	}
	g := l.Grid()
	if mesh.IsMaximal() {
		return &Sharding{kind: maximal, devices: order{list: g.Devices}}, nil
	}
	dims := append(g.Counts, max(g.Groups, 1), g.Parts)
	dims = append(dims, mesh.NumDevices()/tensor.Count(dims))
	return newTiled(dims, []kind{manual, unreduced, replicated}, g.Devices, true), nil
}

func exportLayout(mesh *sdy.Mesh, s *sdy.Sharding, manualAxes []sdy.Axis) (*shard.Layout, error) {
	if s.Reduction() != sdy.Sum {
		return nil, fmt.Errorf("in XLA's notation partial values are summed, so it cannot express %v", s.Reduction())
	}
	return shard.LayoutOf(mesh, s, manualAxes...)
}

// ToSdy expresses s, for a tensor of the given rank, by the axes of mesh. It
// returns the sharding, whose Mesh the caller may replace by a name, and the
// manual axes, which sdy keeps apart. [InferMesh] finds a mesh that fits.
func (s *Sharding) ToSdy(mesh *sdy.Mesh, rank int) (spec sdy.ShardingSpec, manualAxes []sdy.Axis, err error) {
	if mesh == nil || rank < 0 {
		return spec, nil, errors.New("a sharding needs a mesh, and a rank that is not negative")
	}
	spec.Mesh = sdy.MeshRef{Inlined: mesh}
	if device, ok := s.onlyDevice(); ok {
		if !mesh.IsMaximal() || mesh.Device(0) != device {
			return spec, nil, fmt.Errorf("%v needs the mesh <[], device_ids=[%d]>", s, device)
		}
		return spec, nil, nil
	}
	if n := s.rank(); n > 0 && n != rank {
		return spec, nil, fmt.Errorf("%v is for rank %d, but the tensor has rank %d", s, n, rank)
	}
	if mesh.IsMaximal() {
		return spec, nil, fmt.Errorf("%v needs a mesh with axes", s)
	}
	spec.Dims = make([]sdy.Dim, rank)
	for d := range spec.Dims {
		spec.Dims[d].Open = s.kind == unknown || s.axes.Dim(d).Open
	}
	switch {
	case s.kind == unknown || s.isReplicated():
		return spec, nil, nil
	case s.kind == manual:
		return spec, wholeAxes(mesh.Axes()), nil
	case s.kind == named && s.mesh.Equal(mesh):
		for d := range spec.Dims {
			spec.Dims[d].Axes = s.axes.Axes(d)
		}
		spec.Replicated, spec.Unreduced = s.axes.Replicated(), s.axes.Unreduced()
		return spec, slices.Clone(s.manualAxes), nil
	}
	p, err := s.place(mesh.NumDevices())
	if err != nil {
		return spec, nil, err
	}
	lists, ok := p.axesIn(mesh)
	if !ok {
		return spec, nil, fmt.Errorf("no axes of %v give the tiles of %v", spec.Mesh, s)
	}
	for d, axes := range lists[:s.rank()] {
		spec.Dims[d].Axes = axes
	}
	sets := lists[s.rank():]
	spec.Unreduced = mesh.Union(sets[unreduced])
	return spec, mesh.Union(sets[manual]), nil
}

// onlyDevice returns the device of a maximal sharding.
func (s *Sharding) onlyDevice() (int64, bool) {
	if s.kind == maximal || s.mesh.IsMaximal() {
		return s.devices.ids()[0], true
	}
	return 0, false
}

// rank is 0 for a sharding that suits any rank.
func (s *Sharding) rank() int { return max(len(s.counts), s.axes.Rank()) }

// isReplicated reports whether s replicates over whatever devices there are.
func (s *Sharding) isReplicated() bool {
	return s.kind == replicated || s.kind == named && s.mesh.IsEmpty()
}

// A placement has, for each dimension and then for the manual and unreduced
// subgroups, the index that each device has along it.
type placement [][]int64

func (s *Sharding) place(numDevices int64) (placement, error) {
	l, err := s.Layout(numDevices)
	if err != nil {
		return nil, err
	}
	g := l.Grid()
	if int64(len(g.Devices)) != numDevices || !isPermutation(g.Devices) {
		return nil, fmt.Errorf("%v does not use exactly the devices 0 to %d, as a sharding on their mesh must", s, numDevices-1)
	}
	p := make(placement, len(g.Counts)+2)
	for device := range numDevices {
		tile, _ := l.Tile(device, g.Counts) // at one element a tile, a start is an index
		for i, index := range append(tile.Start, tile.Group, tile.Part) {
			p[i] = append(p[i], index)
		}
	}
	return p, nil
}

// digits spells each row of p by a device's position in devices.
func (p placement) digits(devices []int64) ([][]radix.Digit, bool) {
	all := make([][]radix.Digit, len(p))
	for i, row := range p {
		f := make([]int64, len(devices))
		for position, device := range devices {
			f[position] = row[device]
		}
		if i >= len(p)-2 {
			renumber(f) // for a subgroup it only matters which devices go together
		}
		var ok bool
		if all[i], ok = radix.Digits(f); !ok {
			return nil, false
		}
	}
	_, ok := cutsOf(slices.Concat(all...), int64(len(devices)))
	return all, ok
}

// renumber numbers the values of f in order of first appearance.
func renumber(f []int64) {
	numbers := map[int64]int64{}
	for i, v := range f {
		if _, ok := numbers[v]; !ok {
			numbers[v] = int64(len(numbers))
		}
		f[i] = numbers[v]
	}
}

// cutsOf returns, ascending from 1 to n, the strides at which digits start or end,
// and whether each divides the next, as the strides of a mesh do.
func cutsOf(digits []radix.Digit, n int64) ([]int64, bool) {
	cuts := []int64{1, n}
	for _, d := range digits {
		cuts = append(cuts, d.Stride, d.Stride*d.Size)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i := 1; i < len(cuts); i++ {
		if cuts[i]%cuts[i-1] != 0 {
			return nil, false
		}
	}
	return cuts, true
}

// axesIn returns the axes of mesh that give each row of p.
func (p placement) axesIn(mesh *sdy.Mesh) ([][]sdy.Axis, bool) {
	whole := wholeAxes(mesh.Axes())
	rows, ok := p.digits(mesh.Groups(whole)[0])
	if !ok {
		return nil, false
	}
	lists := make([][]sdy.Axis, len(rows))
	for i, digits := range rows {
		for _, d := range digits {
			for _, a := range whole {
				own := radix.Digit{Stride: mesh.Stride(a), Size: mesh.AxisSize(a)}
				if _, ok := cutsOf([]radix.Digit{d, own}, mesh.NumDevices()); !ok {
					return nil, false
				}
				top := own.Stride * own.Size
				if lo, hi := max(d.Stride, own.Stride), min(d.Stride*d.Size, top); lo < hi {
					lists[i] = append(lists[i], mesh.SubAxis(a.Name, top/hi, hi/lo))
				}
			}
		}
	}
	return lists, true
}

// InferMesh returns a mesh on which [Sharding.ToSdy] expresses all of shardings,
// with whole axes unless they all name the same mesh. A maximal sharding needs a
// mesh of its own, and is passed over. numDevices may be 0 if a sharding gives it.
func InferMesh(c *ir.Context, numDevices int64, shardings ...*Sharding) (*sdy.Mesh, error) {
	var binding []*Sharding
	for _, s := range shardings {
		leaves, ok := s.tupleLeaves()
		if !ok {
			leaves = []*Sharding{s}
		}
		binding = append(binding, slices.DeleteFunc(leaves, func(s *Sharding) bool { return !s.bindsMesh() })...)
	}
	if numDevices == 0 && len(binding) > 0 {
		numDevices = binding[0].NumDevices()
	}
	if numDevices < 1 || numDevices > sdy.MaxDevices {
		return nil, fmt.Errorf("a mesh needs between 1 and %d devices, not %d", sdy.MaxDevices, numDevices)
	}
	if mesh := sharedMesh(binding); mesh != nil && mesh.NumDevices() == numDevices {
		return sdy.NewMesh(c, mesh.Axes(), mesh.DeviceIDs())
	}
	placements := make([]placement, len(binding))
	for i, s := range binding {
		var err error
		if placements[i], err = s.place(numDevices); err != nil {
			return nil, err
		}
	}
	devices := ascending(numDevices)
	cuts, ok := commonCuts(placements, devices)
	if !ok {
		sortByIndices(devices, placements)
		if cuts, ok = commonCuts(placements, devices); !ok {
			return nil, errors.New("no one mesh gives the tiles of all the shardings; derive them from one arrangement of the devices")
		}
	}
	var axes []sdy.MeshAxis
	for i := len(cuts) - 1; i > 0 || len(axes) == 0; i-- {
		axes = append(axes, sdy.MeshAxis{Name: "_axis_" + strconv.Itoa(len(axes)), Size: cuts[i] / cuts[max(i-1, 0)]})
	}
	return sdy.NewMesh(c, axes, devices)
}

// bindsMesh reports whether s says anything about the mesh that it is on.
func (s *Sharding) bindsMesh() bool {
	return s.kind == tiled || s.kind == named && len(s.mesh.Axes()) > 0
}

// sharedMesh returns the mesh that all shardings name, if their manual axes are whole in it.
func sharedMesh(shardings []*Sharding) *sdy.Mesh {
	if len(shardings) == 0 || slices.ContainsFunc(shardings, func(s *Sharding) bool {
		return s.kind != named || !s.mesh.Equal(shardings[0].mesh) || slices.ContainsFunc(s.manualAxes, sdy.Axis.IsSub)
	}) {
		return nil
	}
	return shardings[0].mesh
}

func commonCuts(placements []placement, devices []int64) ([]int64, bool) {
	var all []radix.Digit
	for _, p := range placements {
		rows, ok := p.digits(devices)
		if !ok {
			return nil, false
		}
		all = append(all, slices.Concat(rows...)...)
	}
	return cutsOf(all, int64(len(devices)))
}

// sortByIndices orders devices by their index in each dimension in turn, and then in each subgroup.
// If the indices are made of the axes of any mesh, this is that mesh with its axes permuted.
func sortByIndices(devices []int64, placements []placement) {
	var dims, subgroups [][]int64
	for _, p := range placements {
		dims, subgroups = append(dims, p[:len(p)-2]...), append(subgroups, p[len(p)-2:]...)
	}
	rows := append(dims, subgroups...)
	slices.SortStableFunc(devices, func(a, b int64) int {
		for _, row := range rows {
			if row[a] != row[b] {
				return int(row[a] - row[b])
			}
		}
		return 0
	})
}
