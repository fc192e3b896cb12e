package form

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/stablehlo/jaxexport"
)

// Reshard gives an export the devices and the shardings that its @main has now. A command calls it
// before [Form.Write] if it chose other shardings than the export's own. It does nothing for other inputs.
func Reshard(a *artifact.Artifact) error {
	if a.Export == nil {
		return nil
	}
	main, ports, err := a.Ports()
	if err != nil {
		return err
	}
	replicas, partitions := sdy.DeviceCounts(main)
	a.Export.Devices = int(replicas * partitions)
	for i := range a.Export.Args {
		a.Export.Args[i].SetSharding(nil) // those that are not kept may be anywhere
	}
	for _, p := range ports {
		s := sdy.FuncArgSharding
		if p.Result {
			s = sdy.FuncResultSharding
		}
		if sharding := s(main.Op, p.Index); sharding != nil {
			p.SetSharding(named(sharding, sharding.Mesh(main.Op), len(p.Shape)))
		} else {
			p.SetSharding(nil)
		}
	}
	return nil
}

// named returns s as JAX has it for a value of some rank. It returns nil, which leaves
// the sharding to the module, for what JAX cannot spell: sub-axes and orders of devices.
func named(s *sdy.Sharding, mesh *sdy.Mesh, rank int) *jaxexport.Sharding {
	if mesh.IsEmpty() || mesh.DeviceIDs() != nil || len(s.Unreduced()) > 0 ||
		slices.ContainsFunc(s.SplitAxes(), func(a sdy.Axis) bool { return a != sdy.Axis{Name: a.Name} }) {
		return nil
	}
	out := &jaxexport.Sharding{Dims: make([][]string, rank)}
	for _, axis := range mesh.Axes() {
		out.Mesh = append(out.Mesh, jaxexport.Axis{Name: axis.Name, Size: int(axis.Size)})
	}
	for d := range s.Rank() {
		for _, axis := range s.Axes(d) {
			if d >= rank {
				return nil // the words of a PRNG key are split
			}
			out.Dims[d] = append(out.Dims[d], axis.Name)
		}
	}
	return out
}
