package cost

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// entryMemory is the peak of a function that the runtime calls, arguments included.
func (w *walker) entryMemory(f fn.FuncOp) int64 {
	var kept int64
	var donated []ir.Value
	for i, t := range f.Type().Inputs() {
		attrs := f.ArgAttrs(i)
		if f.Entry().Valid() && (attrs.Get("tf.aliasing_output") != nil || attrs.Get("jax.buffer_donor") != nil) {
			donated = append(donated, f.Entry().Arg(i))
		} else {
			kept = addBytes(kept, TypeBytes(t))
		}
	}
	if len(donated) == 0 {
		return addBytes(kept, w.funcs[f.Op].memory)
	}
	return addBytes(kept, w.blockMemory(f.Entry(), donated))
}

// regionMemory is the peak of the values that a region's ops define.
func (w *walker) regionMemory(r ir.Region) (peak int64) {
	for i := 0; i < r.NumBlocks() && w.err == nil; i++ {
		peak = max(peak, w.blockMemory(r.Block(i), nil))
	}
	return peak
}

// blockMemory scans a block backwards, so that the first use that it meets of a
// value is where the value dies. Of the arguments, only the owned ones count.
func (w *walker) blockMemory(block ir.Block, owned []ir.Value) (peak int64) {
	counts := make([]bool, block.NumArgs())
	for _, arg := range owned {
		counts[arg.Index()] = true
	}
	var live int64
	for op := block.Last(); op.Valid(); op = op.Prev() {
		if isIdentity(op) {
			continue // its results share the buffers of its operands
		}
		inner, nested := w.innerMemory(op)
		var results int64
		for i := range op.NumResults() {
			v := op.Result(i)
			size := TypeBytes(v.Type())
			if w.live[v.ID()] {
				w.live[v.ID()], live = false, max(live-size, 0)
			} else if nested {
				continue // most are a loop's invariants, which are never copied
			}
			results = addBytes(results, size)
		}
		for user := range op.Walk() {
			for i := range user.NumOperands() {
				v := user.Operand(i)
				for isIdentity(v.Def()) {
					v = v.Def().Operand(v.Index())
				}
				if v.Block() == block && !w.live[v.ID()] && (v.Def().Valid() || counts[v.Index()]) {
					w.live[v.ID()], live = true, addBytes(live, TypeBytes(v.Type()))
				}
			}
		}
		peak = max(peak, addBytes(live, max(results, inner)))
	}
	for _, arg := range owned {
		w.live[arg.ID()] = false
	}
	return peak
}

// innerMemory is the peak of the code that op runs, if it runs any.
func (w *walker) innerMemory(op ir.Op) (peak int64, nested bool) {
	if f, ok := calleeOf(op); ok {
		return w.function(f).memory, true
	} else if !holdsCode(op) {
		return 0, false
	}
	for _, r := range op.Regions() {
		peak = max(peak, w.regionMemory(r))
	}
	return peak, true
}
