package emit

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/shard"
)

// A Manifest tells a runtime how to feed a per-device program and read its
// results. Its JSON form is documented in docs/running.md.
type Manifest struct {
	// Version is 1. It changes when a field is removed or changes its meaning.
	Version   int                `json:"version"`
	Functions []ManifestFunction `json:"functions"`
}

// A ManifestFunction is an entry point. Its device r*Partitions + p is partition p of replica r.
type ManifestFunction struct {
	Name       string          `json:"name"`
	Replicas   int64           `json:"replicas"`
	Partitions int64           `json:"partitions"`
	Arguments  []ManifestValue `json:"arguments"`
	Results    []ManifestValue `json:"results"`
}

// A ManifestValue is an argument or a result. One that is not a tensor has only a Name and a Type.
type ManifestValue struct {
	Name string `json:"name,omitzero"`
	// Type is the element type of a tensor, as in IR, and the whole type of anything else.
	Type string `json:"type"`
	// Shape is global, and TileShape is what each device has, padding included. A dynamic size is -1.
	Shape     []int64 `json:"shape,omitzero"`
	TileShape []int64 `json:"tile_shape,omitzero"`
	Sharding  string  `json:"sharding,omitzero"`
	// Reduction, if not empty, is how the tiles of different parts combine: sum, max or min.
	Reduction string `json:"reduction,omitzero"`
	// Tiles is in order of device.
	Tiles []ManifestTile `json:"tiles,omitzero"`
}

// A ManifestTile is the box of a global tensor that lies at the start of a device's buffer.
type ManifestTile struct {
	Device int64   `json:"device"`
	Start  []int64 `json:"start"`
	Limit  []int64 `json:"limit"`
	Part   int64   `json:"part,omitzero"`
}

// maxManifestTiles keeps a manifest below about a gigabyte.
const maxManifestTiles = 10_000_000

// NewManifest describes the entry points of a per-device module.
func NewManifest(m *ir.Module) (*Manifest, error) {
	entries, err := perDeviceEntries(m)
	if err != nil {
		return nil, err
	}
	meshSize := sdy.DevicesOf(m.Op()).MeshSize()
	manifest, room := &Manifest{Version: 1, Functions: []ManifestFunction{}}, int64(maxManifestTiles)
	for _, f := range entries {
		out := ManifestFunction{Name: f.SymbolName(), Arguments: []ManifestValue{}, Results: []ManifestValue{}}
		out.Replicas, out.Partitions = sdy.DeviceCounts(f)
		ports, devices := signature.Ports(f), out.Replicas*out.Partitions
		if room -= int64(len(ports)) * devices; room < 0 {
			return nil, f.Errorf("a manifest of %d values on %d devices passes the limit of %d tiles; "+
				"work the tiles out from the shardings of the default form", len(ports), devices, maxManifestTiles)
		}
		for _, p := range ports {
			v, err := describePort(p, devices, meshSize)
			if err != nil {
				return nil, err
			} else if p.Result {
				out.Results = append(out.Results, v)
			} else {
				out.Arguments = append(out.Arguments, v)
			}
		}
		manifest.Functions = append(manifest.Functions, out)
	}
	return manifest, nil
}

func describePort(p signature.Port, devices, meshSize int64) (ManifestValue, error) {
	global, s := p.TypeIn(sdy.GlobalType(p.Func.Op)), p.Sharding()
	t, ok := global.(*ir.TensorType)
	if !ok || !t.Ranked() {
		return ManifestValue{Name: p.Name(), Type: global.String()}, nil
	}
	v := ManifestValue{Name: p.Name(), Type: t.Elem().String(), Shape: JSONShape(t.Shape()), TileShape: JSONShape(t.Shape())}
	if s != nil {
		v.Sharding = s.String()
	}
	if len(s.Unreduced()) > 0 {
		v.Reduction = s.Reduction().String()
	}
	mesh := s.Mesh(p.Func.Op)
	if s.IsReplicated() {
		whole := ManifestTile{Start: make([]int64, t.Rank()), Limit: v.Shape}
		for whole.Device = range devices {
			// Every device needs a buffer for an argument, but a result on one device is read there.
			if !p.Result || !mesh.IsMaximal() || whole.Device%meshSize == mesh.Device(0) {
				v.Tiles = append(v.Tiles, whole)
			}
		}
		return v, nil
	}
	layout, err := shard.LayoutOf(mesh, s)
	if err != nil {
		return v, p.Errorf("has no tiles: %w", err)
	}
	// A dynamic dimension is never split, so any size stands in for it.
	shape := slices.Clone(v.Shape)
	for d := range shape {
		shape[d] = max(shape[d], 0)
	}
	withDynamic := func(sizes []int64) []int64 {
		sizes = append([]int64{}, sizes...)
		for d := range sizes {
			sizes[d] = min(sizes[d], v.Shape[d])
		}
		return sizes
	}
	v.TileShape = withDynamic(layout.TileShape(shape))
	for device := range devices { // each replica may hold the whole mesh
		tile, _ := layout.Tile(device%mesh.NumDevices(), shape)
		v.Tiles = append(v.Tiles, ManifestTile{device, JSONShape(tile.Start), withDynamic(tile.Limit), tile.Part})
	}
	return v, nil
}

// JSONShape returns a copy that is never nil, with -1 for a dynamic size.
func JSONShape(shape []int64) []int64 {
	sizes := make([]int64, len(shape))
	for d, size := range shape {
		sizes[d] = max(size, -1)
	}
	return sizes
}
