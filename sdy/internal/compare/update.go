package compare

import (
	"slices"
	"strings"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// The updates of a function are its results of the form w + u, where w comes from
// no sum, and so is the same in both programs. Only u carries rounding, and the
// tolerance follows its size: a gradient is often smaller than the weight's tolerance.
type updates struct {
	sums     map[ir.Value]ir.Op // of each such result
	operands map[ir.Op][]int    // of each sum, those that may be the update
}

func findUpdates(f *flow, results []ir.Value) *updates {
	u := &updates{map[ir.Value]ir.Op{}, map[ir.Op][]int{}}
	for _, result := range results {
		v := result
		for range 16 { // a recursion would never end
			sources := f.sources(v)
			if len(sources) != 1 || !passesOn(ownerOf(v)) {
				break
			}
			v = sources[0]
		}
		op := v.Def()
		if !op.Valid() || op.Name() != "stablehlo.add" && op.Name() != "stablehlo.subtract" || !interp.StorageOf(v.Type()).IsFloat() {
			continue
		}
		for i := range 2 {
			if f.precision(op.Operand(1-i)) == 0 && !slices.Contains(u.operands[op], i) {
				u.operands[op] = append(u.operands[op], i)
			}
		}
		if u.operands[op] != nil {
			u.sums[result] = op
		}
	}
	return u
}

// passesOn reports whether op leaves the elements of a value as they are.
func passesOn(op ir.Op) bool {
	switch strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "convert", "reshape", "transpose", "optimization_barrier", "func.call", "func.func":
		return true
	}
	return strings.HasPrefix(op.Name(), "sdy.")
}

// The updateSizes of a run say how large each update was: its mean magnitude, and a small part of its largest, as some have long tails.
type updateSizes struct {
	*updates
	mu    sync.Mutex
	sizes map[ir.Op]float64
}

func (u *updates) measure() *updateSizes { return &updateSizes{updates: u, sizes: map[ir.Op]float64{}} }

func (u *updateSizes) see(s interp.Step) {
	var means []float64
	for _, i := range u.operands[s.Op] {
		mean, all := 0.0, sizes(s.Operands[i])
		for _, size := range all {
			mean += size / float64(len(all))
		}
		means = append(means, mean+largest(s.Operands[i])/64)
	}
	if len(means) > 0 {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.sizes[s.Op] = max(u.sizes[s.Op], slices.Min(means))
	}
}

// sizeOf returns false unless result is an update, of which a sample found some element that is not zero.
func (u *updateSizes) sizeOf(result ir.Value) (float64, bool) {
	size := u.sizes[u.sums[result]]
	return size, size > 0
}
