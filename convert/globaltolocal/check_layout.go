package globaltolocal

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// layOut finds the tiles of the values that op defines.
func (c *checker) layOut(op ir.Op) error {
	if op.Is(ir.Symbol) {
		c.mesh = nil
	}
	for i := range op.NumResults() {
		if err := c.define(op, op.Result(i)); err != nil {
			return op.Errorf("result %d: %w", i, err)
		}
	}
	for i := range op.NumRegions() {
		for r, k := op.Region(i), 0; k < r.NumBlocks(); k++ {
			for block, j := r.Block(k), 0; j < block.NumArgs(); j++ {
				if err := c.define(op, block.Arg(j)); err != nil {
					return op.Errorf("argument %d: %w", j, err)
				}
			}
		}
	}
	if sdy.IsCollective(op) {
		s := sdy.ShardingOf(op.Result(0))
		if err := c.spreadOn(op, s.MeshRef(), s.Mesh(op)); err != nil {
			return op.Errorf("%w", err)
		}
	}
	return nil
}

func (c *checker) define(op ir.Op, v ir.Value) error {
	t, err := c.set.of(v.Type(), c.rules.ShardingOf(v))
	if c.tiles[v.ID()] = t; err != nil || t.whole() || t.Mesh() == c.mesh {
		return err
	}
	return c.spreadOn(op, t.Sharding().MeshRef(), t.Mesh())
}

// spreadOn demands that the meshes of a function have the same devices.
func (c *checker) spreadOn(op ir.Op, ref sdy.MeshRef, mesh *sdy.Mesh) error {
	switch {
	case mesh.IsEmpty() || mesh.NumDevices() == 1:
	case c.mesh == nil:
		c.mesh, c.meshRef = mesh, ref
		c.meshes = append(c.meshes, meshUse{op, ref, mesh})
	case mesh.NumDevices() != c.mesh.NumDevices():
		return fmt.Errorf("mesh %v has %d devices, but the function also uses %v, which has %d; give them the same devices",
			ref, mesh.NumDevices(), c.meshRef, c.mesh.NumDevices())
	}
	return nil
}
