package interp

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
)

// A MemoryError refuses a run before it starts. It is an [ErrMemory].
type MemoryError struct{ Needed, Limit int64 }

// Error gives both sizes, with the needed one rounded up.
func (e *MemoryError) Error() string {
	return fmt.Sprintf("%v of %s: it needs %s", ErrMemory, sizeText(e.Limit), e.Size())
}

// Unwrap returns [ErrMemory].
func (e *MemoryError) Unwrap() error { return ErrMemory }

// Size spells a limit that would be enough, such as "1.3GiB".
func (e *MemoryError) Size() string { return sizeText(e.Needed) }

func sizeText(bytes int64) string {
	size, unit := float64(bytes), 0
	units := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for ; size >= 1024 && unit < len(units)-1; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%g%s", math.Ceil(size*10)/10, units[unit])
}

// Memory returns the [Options.MaxMemory] that a run on g needs, with the costliest
// branches taken. Dynamic shapes and an embedder's kernels may add to it.
func (p *Program) Memory(g Grid) int64 {
	return int64(min(p.body.peak*float64(g.NumDevices()), math.MaxInt64/4))
}

// Fits returns a [MemoryError], at the op that holds the most, unless a run on g
// fits its limit beside so many other bytes.
func (p *Program) Fits(g Grid, beside int64) error {
	if needed := p.Memory(g) + beside; needed > p.opts.MaxMemory {
		return cmp.Or(p.body.peakAt, p.f.Op).Errorf("%w", &MemoryError{needed, p.opts.MaxMemory})
	}
	return nil
}

// bytes is 0 for a token and for a dynamic shape.
func (l leaf) bytes() float64 {
	if l.shaped == nil || !l.shaped.Static() {
		return 0
	}
	return float64(tensor.Footprint(l.dtype, l.shaped.Shape()))
}

// measure finds the most that b holds at once.
func (b *block) measure() {
	sum := func(slots []slot) (bytes float64) {
		for _, s := range slots {
			bytes += b.frame.lives[s].bytes
		}
		return bytes
	}
	live := sum(b.args)
	b.peak = live
	for i := range b.steps {
		s := &b.steps[i]
		if s.act != nil {
			during := sum(s.out)
			switch {
			case s.kind == calling: // the block counts its arguments again
				during = max(during, s.nested) - sum(s.lastRead)
			case !s.op.Is(ir.Elementwise):
				during += scratch(s.op.Name())*(sum(s.in)+during) + s.nested*float64(max(s.forks, 1))
			}
			if live+during > b.peak {
				b.peak, b.peakAt = live+during, s.op
			}
		}
		live += sum(s.out) - sum(s.dead)
	}
}

// scratch bounds what the kernel of an op allocates besides its results, as a multiple of its operands and results.
func scratch(name string) float64 {
	switch name {
	case "stablehlo.constant", "stablehlo.reshape", "stablehlo.broadcast_in_dim", "stablehlo.transpose", "stablehlo.slice",
		"stablehlo.dynamic_slice", "stablehlo.dynamic_update_slice", "stablehlo.concatenate", "stablehlo.pad", "stablehlo.select":
		return 0
	case "stablehlo.all_gather", "stablehlo.all_reduce", "stablehlo.collective_permute":
		return 0
	case "stablehlo.dot_general", "stablehlo.dot":
		return 1.25
	case "stablehlo.fft", "stablehlo.sort", "chlo.top_k", "stablehlo.select_and_scatter", "stablehlo.convolution", "stablehlo.custom_call":
		return 6
	}
	return 2
}
