package rule

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// claim judges the dimensions in which the op's attributes or indices speak of
// position. Each case has its counterpart in package globaltolocal.
func (c *checker) claim() error {
	for t := range c.axes {
		if tensor := c.value(t).Tensor(); tensor != nil && !tensor.Static() {
			return claimDynamic(c)
		}
	}
	switch c.op.Name() {
	case "stablehlo.constant", "sdy.constant", "chlo.constant", "stablehlo.iota", "stablehlo.get_dimension_size":
		clear(c.axes)
	case "stablehlo.rng", "stablehlo.rng_bit_generator":
		return claimRandom(c)
	case "stablehlo.slice":
		return claimSlice(c)
	case "stablehlo.pad":
		return claimPad(c)
	case "stablehlo.dynamic_slice":
		return claimDynamicSlice(c)
	case "stablehlo.dynamic_update_slice":
		return claimDynamicUpdateSlice(c)
	case "stablehlo.gather":
		return claimGather(c)
	case "stablehlo.scatter":
		return claimScatter(c)
	case "stablehlo.reduce_window":
		return claimReduceWindow(c)
	case "stablehlo.select_and_scatter":
		return claimSelectAndScatter(c)
	case "stablehlo.convolution":
		return claimConvolution(c)
	}
	return nil
}

// claimDynamic judges an op with dynamic sizes, which no rule can describe.
func claimDynamic(c *checker) error {
	if !c.op.Is(ir.Elementwise) {
		t, d, _ := c.firstSplit()
		return c.refuse(t, d, "the op has a tensor of dynamic shape")
	}
	for d := range c.axes[0] {
		if _, err := c.take(c.column(d, 0, len(c.axes))...); err != nil {
			return err
		}
	}
	return nil
}

// column lists dimension d of the tensors from first up to end.
func (c *checker) column(d, first, end int) []checkDim {
	var dims []checkDim
	for t := first; t < end; t++ {
		dims = append(dims, checkDim{t, d})
	}
	return dims
}

// claimRandom lets the numbers, which are the last result, be split in any way:
// each device draws them all and keeps its tile, so no two tiles repeat a stream.
func claimRandom(c *checker) error {
	clear(c.axes[len(c.axes)-1])
	if t, d, ok := c.firstSplit(); ok {
		return c.refuse(t, d, "the op needs all of it on one device")
	}
	return nil
}

// tiles takes dimension d of operand 0 and of the result, and returns the sizes
// of their tiles and the number of shards. That is 1 if there is nothing more to
// prove, which is also so if the op leaves the dimension as it is.
func (c *checker) tiles(d int, untouched bool) (in, out, shards int64, err error) {
	axes, err := c.take(checkDim{0, d}, checkDim{c.result(0), d})
	if err != nil || len(axes) == 0 || untouched {
		return 0, 0, 1, err
	}
	in, out, shards = c.size(0, d), c.size(c.result(0), d), c.mesh.Size(axes)
	if in%shards != 0 || out%shards != 0 {
		return 0, 0, 1, c.refuse(0, d, "its sizes before and after, %d and %d, do not both divide into %d shards", in, out, shards)
	}
	return in / shards, out / shards, shards, nil
}

func claimSlice(c *checker) error {
	op := stablehlo.SliceOp{Op: c.op}
	for d, start := range op.StartIndices() {
		in, out, shards, err := c.tiles(d, c.size(0, d) == c.size(1, d))
		if err != nil {
			return err
		}
		if shards == 1 || out == 0 {
			continue
		}
		// Where a shard starts reading is linear in its index, so the two outer ones decide.
		stride := op.Strides()[d]
		for _, k := range [...]int64{0, shards - 1} {
			if first := start + k*(out*stride-in); first < 0 || first+(out-1)*stride >= in {
				return c.refuse(0, d, "the slice moves elements between shards")
			}
		}
	}
	return nil
}

func claimPad(c *checker) error {
	op := stablehlo.PadOp{Op: c.op}
	for d, low := range op.EdgePaddingLow() {
		gap := op.InteriorPadding()[d]
		in, out, shards, err := c.tiles(d, low == 0 && gap == 0 && op.EdgePaddingHigh()[d] == 0)
		if err != nil {
			return err
		}
		if shards == 1 || in == 0 || out == 0 {
			continue
		}
		// Shard k of the result starts this far from the first element of shard k of the
		// operand. It must not reach the neighbours' nearest elements.
		span := in * (gap + 1)
		first := func(k int64) int64 { return k*(out-span) - low }
		if min(first(1), first(shards-1)) < -gap || max(first(0), first(shards-2))+out > span {
			return c.refuse(0, d, "the padding moves elements between shards")
		}
	}
	return nil
}

// claimDynamicSlice treats a split dimension that is cut short as reduced: each
// device yields what it holds of the slice, and zeros for the rest.
func claimDynamicSlice(c *checker) error {
	result := c.result(0)
	for d, axes := range c.axes[0] {
		var err error
		switch {
		case c.size(result, d) == c.size(0, d):
			_, err = c.take(checkDim{0, d}, checkDim{result, d})
		case len(c.axes[result][d]) > 0:
			err = c.refuse(result, d, "which shard of the operand it comes from is known only at run time")
		default:
			c.axes[0][d], err = nil, c.reduce(checkDim{0, d}, axes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// claimDynamicUpdateSlice lets each device write its part of an update that it holds whole.
func claimDynamicUpdateSlice(c *checker) error {
	const update = 1
	for d := range c.axes[0] {
		dims := []checkDim{{0, d}, {c.result(0), d}}
		if len(c.axes[update][d]) > 0 {
			if c.size(update, d) != c.size(0, d) {
				return c.refuse(update, d, "which shard it lands in is known only at run time")
			}
			dims = append(dims, checkDim{update, d})
		} else if elem := c.value(0).Tensor().Elem(); len(c.axes[0][d]) > 0 && !c.hasIdentity(local.Sum, elem) {
			return c.refuse(0, d, "%v has no zero to pad the update with", elem)
		}
		if _, err := c.take(dims...); err != nil {
			return err
		}
	}
	return nil
}

// tileSize is the size of dimension d of operand 0 on each device, rounded up.
func (c *checker) tileSize(d int, axes []sdy.Axis) int64 {
	shards := c.mesh.Size(axes)
	return (c.size(0, d) + shards - 1) / shards
}
