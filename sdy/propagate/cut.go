package propagate

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// cut returns a sharding of an entry point's argument or result that a caller can
// state: it needs no padding, and has no sub-axis that propagation may have made up.
func cut(c *ir.Context, mesh *sdy.Mesh, s *sdy.Sharding, t ir.Type) *sdy.Sharding {
	tensor, ok := t.(*ir.TensorType)
	if !ok {
		return s
	}
	spec, changed := s.Spec(), false
	for d, dim := range spec.Dims {
		axes := dim.Axes
		if size := tensor.Dim(d); size != ir.Dynamic {
			axes = mesh.DividingPrefix(axes, size)
		}
		if i := slices.IndexFunc(axes, sdy.Axis.IsSub); dim.Open && i >= 0 {
			axes = axes[:i]
		}
		spec.Dims[d], changed = sdy.Dim{Axes: axes}, changed || !slices.Equal(axes, dim.Axes)
	}
	if !changed {
		return s
	}
	return sdy.NewSharding(c, spec)
}

// cutInferred is like cut, but keeps the axes that were written, and any that divide.
func cutInferred(c *ir.Context, mesh *sdy.Mesh, s, written *sdy.Sharding, t ir.Type) *sdy.Sharding {
	tensor, ok := t.(*ir.TensorType)
	if !ok {
		return s
	}
	spec := s.Spec()
	for d, dim := range spec.Dims {
		axes, kept := dim.Axes, mesh.Size(written.Axes(d))
		for size := tensor.Dim(d); size != ir.Dynamic && size%mesh.Size(axes) != 0 && mesh.Size(axes) > kept; {
			axes = axes[:len(axes)-1]
		}
		if mesh.Size(axes) < kept { // the last axis had grown from a written sub-axis
			axes = written.Axes(d)
		}
		spec.Dims[d].Axes = axes
	}
	return sdy.NewSharding(c, spec)
}

// cutSignature cuts the shardings of an entry point's arguments and results.
func (g *graph) cutSignature(in *instance) {
	signature := in.Type()
	for i, t := range slices.Concat(signature.Results(), signature.Inputs()) {
		at := in.base + slot(i)
		s := g.shardings[at]
		if s == nil {
			continue
		}
		switch results := len(signature.Results()); {
		case !g.opts.KeepWritten:
			g.shardings[at] = cut(g.m.Context(), g.meshOf(s), s, t)
		case i < results:
			g.shardings[at] = cutInferred(g.m.Context(), g.meshOf(s), s, sdy.FuncResultSharding(in.Op, i), t)
		default:
			g.shardings[at] = cutInferred(g.m.Context(), g.meshOf(s), s, sdy.FuncArgSharding(in.Op, i-results), t)
		}
		if arg := in.values[i]; arg.Valid() && g.shardings[at] != s {
			for use := range arg.Uses() {
				if g.ops.of(use.Op) == collectiveOp {
					g.cutOff = append(g.cutOff, cutOff{use.Op, s})
				}
			}
		}
	}
}

// A cutOff is a collective on an argument whose sharding was cut, and what that was.
type cutOff struct {
	op  ir.Op
	was *sdy.Sharding
}

// restoreForCollectives gives each such collective the sharding that it was written for.
func (g *graph) restoreForCollectives() {
	for _, c := range g.cutOff {
		if c.op.Valid() {
			c.op.SetOperand(0, sdy.Reshard(ir.NewBuilder(ir.Before(c.op), c.op.Loc()), c.op.Operand(0), c.was))
		}
	}
}
