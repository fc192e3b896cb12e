package jaxexport

import (
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"unsafe"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Write writes e, which must come from [Read], with its Devices, its Module, and the shapes and shardings of its values as they are now.
func (e *Export) Write(w io.Writer) error {
	if e.root == nil {
		return errors.New("only an export that was read can be written")
	} else if len(e.Module) > math.MaxInt32-1<<26 {
		return errors.New("the module is too large for a JAX export, which holds 2 GiB; pass large constants as arguments")
	}
	root := maps.Clone(e.root)
	root[exportVersion] = uints(2, min(root[exportVersion].uint(), newestVersion))
	root[exportDevices] = uints(4, e.Devices)
	if _, ok := root[exportShortDevices]; ok {
		root[exportShortDevices] = uints(2, min(e.Devices, math.MaxInt16))
	}
	// Readers of each age find what they know: the lists in full, and by index. Those
	// from before NamedSharding would trip over one, so their files get none.
	_, indexed := root[exportAvals]
	_, hasNamed := e.root[exportDevices]
	var shared [3][]table
	for _, side := range []struct {
		valueFields
		values []Value
	}{{argFields, e.Args}, {resultFields, e.Results}} {
		var avals, shardings []table
		var avalIndices, shardingIndices []int
		for _, v := range side.values {
			aval, sharding, index := v.aval.with(avalShape, value{texts: v.Shape}), table{}, 0
			if v.Sharding != nil && hasNamed {
				named := v.namedTable().with(namedMeshIndex, uints(4, len(shared[1])))
				shared[1], shared[2] = append(shared[1], named.child(namedMesh)), append(shared[2], named)
				sharding[shardingNamedSharding], index = tables(named), len(shared[2])
			} else if v.proto != nil {
				sharding = v.proto
			}
			avals, shardings = append(avals, aval), append(shardings, sharding)
			avalIndices, shardingIndices = append(avalIndices, len(shared[0])), append(shardingIndices, index)
			shared[0] = append(shared[0], aval)
		}
		if root[side.avals], root[side.shardings] = tables(avals...), tables(shardings...); indexed {
			root[side.avalIndices], root[side.shardingIndices] = uints(4, avalIndices...), uints(4, shardingIndices...)
		}
	}
	if indexed {
		root[exportAvals], root[exportMeshes], root[exportShardings] = tables(shared[0]...), tables(shared[1]...), tables(shared[2]...)
	}
	// A builder fills its buffer from the end. So the last four bytes are the length of
	// the vector that is built first, and the module can follow them without a copy.
	b := flatbuffers.NewBuilder(1 << 16)
	b.StartVector(1, 0, 1)
	root[exportModule] = value{built: b.EndVector(len(e.Module))}
	b.Finish(root.build(b, exportSchema()))
	if _, err := w.Write(b.FinishedBytes()); err != nil {
		return err
	}
	_, err := w.Write(unsafe.Slice(unsafe.StringData(e.Module), len(e.Module)))
	return err
}

// SetSharding replaces the sharding of v, in whichever form it was saved. nil leaves it open.
func (v *Value) SetSharding(s *Sharding) { v.Sharding, v.proto = s, nil }

// namedTable keeps what [Sharding] does not show: the kind of memory and, for the same mesh, the types of its axes.
func (v Value) namedTable() table {
	s, old := v.Sharding, shardingOf(v.named)
	if s.Equal(old) {
		return v.named
	}
	mesh := v.named.child(namedMesh)
	if old == nil || !slices.Equal(old.Mesh, s.Mesh) {
		var names []string
		var sizes []int
		for _, axis := range s.Mesh {
			names, sizes = append(names, axis.Name), append(sizes, axis.Size)
		}
		mesh = table{meshSizes: uints(4, sizes...), meshNames: {texts: names}, meshTypes: uints(1, slices.Repeat([]int{autoAxis}, len(sizes))...)}
	}
	var dims []table
	for _, axes := range s.Dims {
		dims = append(dims, table{dimAxes: {texts: axes}})
	}
	return v.named.with(namedMesh, tables(mesh)).with(namedSpec, tables(table{specDims: tables(dims...), specUnreduced: {texts: s.Unreduced}}))
}
