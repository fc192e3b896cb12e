package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/transform"
)

// compare prices the input's own layout and plain data parallelism.
func (s *searcher) compare(r *Result, input *ir.Module, found *answer) error {
	s.stage("pricing other layouts")
	own := input.Clone()
	if err := hlosharding.Import(s.ctx, own); err != nil {
		return err
	}
	if transform.LiftInlinedMeshes(own); len(sdy.GridMeshes(own)) > 0 {
		g, err := s.Graph(s.ctx, own)
		var a *answer
		if err == nil {
			a, err = s.planOf(g, design{}, s.Plan, s.Plan.Memory)
		}
		if err != nil {
			r.Notes = append(r.Notes, "The input's own layout cannot be partitioned: "+err.Error())
		} else if f := slices.IndexFunc(g.Funcs, func(f graph.Func) bool { return len(f.Axes) > 0 }); f >= 0 {
			r.Own = &a.Figures
			if n := g.Funcs[f].Axes[0].Mesh.NumDevices(); n != found.mesh.NumDevices() {
				r.Notes = append(r.Notes, fmt.Sprintf("The input's own layout is on %d devices.", n))
			}
		}
	}
	if d, ok := s.dataParallel(found); ok {
		// With no axis to move, the plan stays what propagation makes of the signature.
		opts := s.Plan
		opts.Axes = []graph.MeshAxis{}
		if g, err := s.graphOf(d); err != nil {
			return s.ctx.Err()
		} else if a, err := s.planOf(g, d, opts, 0); err == nil {
			r.DataParallel, a.Fits = &a.Figures, a.Memory <= s.Plan.Memory
		}
	}
	return s.ctx.Err()
}

// dataParallel returns the design that splits the batch over as many devices as divide it, and nothing else. The batch is the
// leading size of the last argument that is tied to no result, and lies in each such argument that has that size.
// The tied ones are left to propagation, which splits a cache with the batch, and no weight.
func (s *searcher) dataParallel(found *answer) (d design, ok bool) {
	f, c := s.entryOf(s.bare), s.bare.Context()
	state := slices.Collect(maps.Values(s.ties))
	d = design{mesh: found.mesh, ref: found.ref, signature: make([]*sdy.Sharding, len(signature.Ports(f)))}
	batch := int64(0)
	for i, typ := range slices.Backward(f.Type().Inputs()) {
		t, isTensor := typ.(*ir.TensorType)
		if !isTensor || slices.Contains(state, i) {
			continue
		}
		dims := make([][]sdy.Axis, t.Rank())
		if t.Rank() > 0 {
			if batch = cmp.Or(batch, t.Dim(0)); batch == t.Dim(0) {
				dims[0] = found.mesh.DividingPrefix(found.mesh.WithoutSizeOne(found.mesh.Complement(nil)), batch)
				ok = ok || len(dims[0]) > 0
			}
		}
		d.signature[i] = sdy.Closed(c, d.ref, dims)
	}
	return d, ok
}
