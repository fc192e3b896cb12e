package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// cut judges a split dimension d of operand 0 from which a gather or scatter
// takes only extent elements. They must lie in one shard, whatever the indices:
// one element does, and so do the first few if no index moves them.
func (c *checker) cut(d int, axes []sdy.Axis, extent int64, indices int, indexed bool, noun string) error {
	_, integers := c.value(indices).Tensor().Elem().(*ir.IntType)
	switch {
	case indexed && !integers:
		return c.refuse(0, d, "StableHLO has no arithmetic on indices of type %v", c.value(indices).Tensor().Elem())
	case extent == 1, !indexed && extent > 0 && extent <= c.tileSize(d, axes):
		return nil
	}
	return c.refuse(0, d, "a %s of %d can straddle shards", noun, extent)
}

// claimGather treats a split dimension that is cut short as reduced: the device
// that holds a slice yields it, and the others zeros.
func claimGather(c *checker) error {
	const indices = 1
	op := stablehlo.GatherOp{Op: c.op}
	dims, result := op.DimensionNumbers(), c.result(0)
	offsets := dims.OffsetDims
	for d, axes := range c.axes[0] {
		if slices.Contains(dims.OperandBatchingDims, int64(d)) {
			continue
		}
		extent := op.SliceSizes()[d]
		if !slices.Contains(dims.CollapsedSliceDims, int64(d)) {
			out := checkDim{result, int(offsets[0])}
			if offsets = offsets[1:]; extent == c.size(0, d) {
				// An index into a dimension that is taken whole clamps to 0, on any device.
				if _, err := c.take(checkDim{0, d}, out); err != nil {
					return err
				}
				continue
			}
			if len(c.axes[result][out.d]) > 0 {
				return c.refuse(result, out.d, "it is only a part of dimension %d of operand 0", d)
			}
		}
		if len(axes) == 0 {
			continue
		}
		if err := c.cut(d, axes, extent, indices, slices.Contains(dims.StartIndexMap, int64(d)), "slice"); err != nil {
			return err
		}
		if err := c.reduce(checkDim{0, d}, axes); err != nil {
			return err
		}
		c.axes[0][d] = nil
	}
	return nil
}

// claimScatter lets each device apply the updates that land in its tile, and
// treats the dimensions that only list updates as reduced. The batching
// dimensions are left to the rule.
func claimScatter(c *checker) error {
	op := stablehlo.ScatterOp{Op: c.op}
	dims, n := op.ScatterDimensionNumbers(), op.NumResults()
	indices, updates := n, n+1
	windows := dims.UpdateWindowDims
	for d := range c.axes[0] {
		if slices.Contains(dims.InputBatchingDims, int64(d)) {
			continue
		}
		alike := append(c.column(d, 0, n), c.column(d, c.result(0), len(c.axes))...)
		extent, whole := int64(1), false
		if !slices.Contains(dims.InsertedWindowDims, int64(d)) {
			w := int(windows[0])
			windows, extent = windows[1:], c.size(updates, w)
			if whole = extent == c.size(0, d); whole {
				alike = append(alike, c.column(w, updates, c.result(0))...)
			} else if axes, err := c.take(c.column(w, updates, c.result(0))...); err != nil {
				return err
			} else if len(axes) > 0 {
				return c.refuse(updates, w, "it covers only a part of dimension %d of operand 0", d)
			}
		}
		axes, err := c.take(alike...)
		switch indexed := slices.Contains(dims.ScatterDimsToOperandDims, int64(d)); {
		case err != nil || len(axes) == 0:
		case !whole:
			err = c.cut(d, axes, extent, indices, indexed, "window")
		case indexed:
			// Unlike gather, scatter does not clamp.
			err = c.refuse(0, d, "an index other than 0 would move its window across shards")
		}
		if err != nil {
			return err
		}
	}

	u := 0 // the dimension of the updates that goes with d
	for d := range c.axes[indices] {
		if int64(d) == dims.IndexVectorDim {
			continue
		}
		for slices.Contains(dims.UpdateWindowDims, int64(u)) {
			u++
		}
		if !slices.Contains(dims.ScatterIndicesBatchingDims, int64(d)) {
			axes, err := c.take(append(c.column(u, updates, c.result(0)), checkDim{indices, d})...)
			if err != nil {
				return err
			}
			if err := c.reduce(checkDim{indices, d}, axes); err != nil {
				return err
			}
		}
		u++
	}
	return nil
}
