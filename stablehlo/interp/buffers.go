package interp

import (
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// A device counts the holders of each buffer: its slots, and the lists of values
// that are on their way into or out of a block. The count serves the memory
// limit, and the reuse of buffers. A buffer is private while only the device
// that allocated it, and only built-in kernels, have seen it. When a private
// buffer loses its last holder it goes back to the pool, and an op that is its
// last reader may write over it. All others are left to the garbage collector.

// A holding is what a device knows of a buffer.
type holding struct {
	holders int32
	private bool
}

// tracked returns the buffer of a tensor that counts as live. The bytes of the
// small ones are in proportion to the program, and not worth a look-up.
func tracked(t *tensor.Tensor) (buffer *byte, size int64) {
	if t == nil || len(t.Bytes()) < 1024 {
		return nil, 0
	}
	return &t.Bytes()[0], int64(len(t.Bytes()))
}

func (d *Device) hold(ts ...*tensor.Tensor) {
	for _, t := range ts {
		buffer, size := tracked(t)
		if d.env.Spend(size); buffer == nil {
			continue
		}
		if d.buffers == nil {
			d.buffers = map[*byte]holding{}
		}
		h := d.buffers[buffer]
		if h.holders++; h.holders == 1 {
			d.live += size
		}
		d.buffers[buffer] = h
	}
}

func (d *Device) release(ts ...*tensor.Tensor) {
	for _, t := range ts {
		buffer, size := tracked(t)
		if buffer == nil {
			continue
		}
		h := d.buffers[buffer]
		if h.holders--; h.holders > 0 {
			d.buffers[buffer] = h
			continue
		}
		delete(d.buffers, buffer)
		if d.live -= size; h.private {
			d.env.Pool.Put(t.Bytes())
		}
	}
}

func (d *Device) free(slots []slot) {
	for _, s := range slots {
		d.release(d.frame[s])
		d.frame[s] = nil
	}
}

// publish notes that code which may keep ts is about to see them.
func (d *Device) publish(ts tensors) {
	for _, t := range ts {
		if h := d.holding(t); h.private {
			d.buffers[&t.Bytes()[0]] = holding{holders: h.holders}
		}
	}
}

func (d *Device) holding(t *tensor.Tensor) holding {
	if buffer, size := tracked(t); size >= kernel.Large {
		return d.buffers[buffer]
	}
	return holding{}
}

// adopt settles what a kernel has allocated: its results become private, and the rest is free again.
func (d *Device) adopt(allocated [][]byte) {
	for _, buffer := range allocated {
		if h, held := d.buffers[&buffer[0]]; held {
			d.buffers[&buffer[0]] = holding{h.holders, true}
		} else {
			d.env.Pool.Put(buffer)
		}
	}
}
