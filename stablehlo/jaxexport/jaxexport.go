// Package jaxexport reads and writes the flatbuffer of jax.export's Exported.serialize.
//
// The file holds a module, as a portable artifact, and beside it what JAX needs to call
// that: the trees, shapes and shardings of the arguments and results. This package
// leaves the module as bytes; package artifact reads both together.
package jaxexport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An Export is an exported function. What it does not show, such as effects and a VJP, is kept for [Export.Write].
type Export struct {
	Function  string
	Devices   int
	Platforms []string
	// Args and Results are the leaves of the function's trees.
	Args, Results []Value
	// Kept lists the Args that the module takes. They are the last arguments of its @main,
	// after the index of the platform, if there are several, and a token for each ordered effect.
	Kept []int
	// Module is the stored module, which starts at byte ModuleOffset of the file.
	Module       string
	ModuleOffset int

	root table
}

// A Value is an argument or a result.
type Value struct {
	// Name is the path to it, as in args[0]['w'], kwargs['x'] or result[1].
	Name string
	// Shape has a number or an expression, such as 2*b, for each dimension.
	// That of a PRNG key lacks the dimension of the key's words.
	Shape []string
	// Sharding is nil if it is left open, or is in XLA's form, as JAX saved it until 0.8.
	Sharding *Sharding

	aval, named, proto table
}

// A Sharding is a NamedSharding.
type Sharding struct {
	Mesh []Axis
	// Dims lists the axes that split each dimension. Trailing dimensions may be missing.
	Dims      [][]string
	Unreduced []string
}

// An Axis is a dimension of a mesh.
type Axis struct {
	Name string
	Size int
}

// Is reports whether data starts as an export does. It has no magic number, but its root table lies at the front.
func Is(data string) bool {
	return len(data) >= 4 && data[0]%4 == 0 && data[:2] != "\x00\x00" && data[2:4] == "\x00\x00"
}

// Read reads the export in src.Text, which it does not copy. The error is an [*ir.Error].
func Read(src ir.Source) (*Export, error) {
	d := &decoder{Source: src, budget: 1<<10 + 8*len(src.Text)}
	root := d.table(0, exportSchema(), 0)
	if _, ok := root[exportModule]; !ok {
		d.failf(0, "it has no module")
	}
	e := &Export{
		Function: root[exportFunction].bytes, Devices: cmp.Or(root[exportDevices].uint(), root[exportShortDevices].uint()),
		Platforms: root[exportPlatforms].texts, Kept: root[exportKept].uints(2),
		Module: root[exportModule].bytes, ModuleOffset: root[exportModule].at, root: root,
	}
	e.Args, e.Results = d.values(root, argFields), d.values(root, resultFields)
	for i, kept := range e.Kept {
		if kept >= len(e.Args) || i > 0 && kept <= e.Kept[i-1] {
			d.failf(root[exportKept].at+2*i, "argument %d of %d is kept, or kept out of order", kept, len(e.Args))
		}
	}
	args := e.Args
	for i, tree := range root.child(exportInTree)[treeChildren].tables {
		args = d.name(args, tree, []byte([]string{"args", "kwargs"}[min(i, 1)]))
	}
	d.name(e.Results, root.child(exportOutTree), []byte("result"))
	if d.err != nil {
		return nil, d.err
	}
	return e, nil
}

// valueFields are the ids of the fields that describe the arguments, or the results.
type valueFields struct{ avals, shardings, avalIndices, shardingIndices int }

var (
	argFields    = valueFields{exportInAvals, exportInShardings, exportInAvalIndices, exportInShardingIndices}
	resultFields = valueFields{exportOutAvals, exportOutShardings, exportOutAvalIndices, exportOutShardingIndices}
)

// pick returns entry i of a list, where the index lies at a place in the file.
func (d *decoder) pick(list value, i, at int) table {
	if i >= len(list.tables) {
		d.failf(at, "entry %d of a list of %d is named", i, len(list.tables))
		return nil
	}
	return list.tables[i]
}

func (d *decoder) values(root table, f valueFields) []Value {
	avals, shardings := root[f.avals].tables, root[f.shardings].tables
	if indices := root[f.avalIndices]; indices.bytes != "" {
		avals = nil
		for k, i := range indices.uints(4) {
			avals = append(avals, d.pick(root[exportAvals], i, indices.at+4*k))
		}
	}
	values, indices := make([]Value, len(avals)), root[f.shardingIndices].uints(4)
	for i := range values {
		v := &values[i]
		v.aval, v.Shape = avals[i], avals[i][avalShape].texts
		switch {
		case i < len(indices) && indices[i] > 0:
			v.named = d.pick(root[exportShardings], indices[i]-1, root[f.shardingIndices].at+4*i)
		case i < len(shardings) && shardings[i].child(shardingNamedSharding) != nil:
			v.named = shardings[i].child(shardingNamedSharding)
		case i < len(shardings) && shardings[i][shardingProto].bytes != "":
			v.proto = shardings[i]
		}
		if v.named != nil && len(root[exportMeshes].tables) > 0 {
			index := v.named[namedMeshIndex]
			v.named = v.named.with(namedMesh, tables(d.pick(root[exportMeshes], index.uint(), index.at)))
		}
		v.Sharding = shardingOf(v.named)
		d.spend(len(v.Shape) + len(v.named.child(namedMesh)[meshNames].texts) + len(v.named.child(namedSpec)[specDims].tables))
		if d.err != nil {
			return nil
		}
	}
	return values
}

// spend accounts for what many values may share in the file, and each has a copy of.
func (d *decoder) spend(n int) {
	if d.budget -= n; d.budget < -16<<20 {
		d.failf(0, "its tables refer to each other too often")
	}
}

func shardingOf(named table) *Sharding {
	if named == nil {
		return nil
	}
	mesh, spec := named.child(namedMesh), named.child(namedSpec)
	s := &Sharding{Unreduced: spec[specUnreduced].texts}
	for i, size := range (value{bytes: mesh[meshSizes].bytes[:min(len(mesh[meshSizes].bytes), 4*len(mesh[meshNames].texts))]}).uints(4) {
		s.Mesh = append(s.Mesh, Axis{mesh[meshNames].texts[i], size})
	}
	for _, dim := range spec[specDims].tables {
		s.Dims = append(s.Dims, dim[dimAxes].texts)
	}
	return s
}

// name gives the first values the paths to the leaves of a tree, and returns the other values.
func (d *decoder) name(values []Value, tree table, path []byte) []Value {
	if tree[treeKind].uint() == leafTree && len(values) > 0 && d.err == nil {
		d.spend(len(path))
		values[0].Name = string(path)
		return values[1:]
	}
	for i, child := range tree[treeChildren].tables {
		key := strconv.Itoa(i)
		if keys := tree[treeKeys].texts; tree[treeKind].uint() == dictTree && i < len(keys) {
			key = "'" + keys[i] + "'"
		}
		values = d.name(values, child, fmt.Appendf(path, "[%s]", key))
	}
	return values
}

// Equal reports whether two shardings, which may be nil, are written alike.
func (s *Sharding) Equal(other *Sharding) bool {
	if s == nil || other == nil {
		return s == other
	}
	return slices.Equal(s.Mesh, other.Mesh) && slices.EqualFunc(s.Dims, other.Dims, slices.Equal) && slices.Equal(s.Unreduced, other.Unreduced)
}
