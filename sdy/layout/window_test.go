package layout

import (
	"slices"
	"testing"
)

// taps lists what each window reads of n elements that are numbered from first,
// with -1 for padding and holes. It follows the specification, and shares no
// arithmetic with the code under test.
func taps(w Window, first, n int64) (windows [][]int64) {
	var line []int64
	for i := range n {
		for hole := int64(1); i > 0 && hole < w.BaseDilation; hole++ {
			line = append(line, -1)
		}
		line = append(line, first+i)
	}
	for start := -w.Low; ; start += w.Stride {
		var window []int64
		for tap := range w.Size {
			switch at := start + tap*w.Dilation; {
			case at >= int64(len(line))+w.High:
				return windows
			case at < 0 || at >= int64(len(line)):
				window = append(window, -1)
			default:
				window = append(window, line[at])
			}
		}
		windows = append(windows, window)
	}
}

// TestPassThroughIsSound tries every small window. Where the condition holds, the
// shards' windows must be the global ones, tap for tap.
func TestPassThroughIsSound(t *testing.T) {
	var w Window
	var k, tile int64
	bounds := []struct {
		v         *int64
		low, high int64
	}{{&w.Size, 1, 4}, {&w.Stride, 1, 6}, {&w.Low, -3, 3}, {&w.High, -3, 3}, {&w.BaseDilation, 1, 3}, {&w.Dilation, 1, 3}, {&k, 2, 4}, {&tile, 1, 6}}
	tried, passed := 0, 0
	var try func(depth int)
	try = func(depth int) {
		if depth < len(bounds) {
			for b := bounds[depth].low; b <= bounds[depth].high; b++ {
				*bounds[depth].v = b
				try(depth + 1)
			}
			return
		}
		global := taps(w, 0, k*tile)
		if tried++; !w.PassesThrough(k*tile, int64(len(global)), k) {
			return
		}
		passed++
		var local [][]int64
		for shard := range k {
			local = append(local, taps(w, shard*tile, tile)...)
		}
		if !slices.EqualFunc(global, local, slices.Equal) {
			t.Fatalf("%v on %d shards of %d reads %v, but should read %v", w, k, tile, local, global)
		}
	}
	try(0)
	if t.Logf("%d of %d pass through", passed, tried); passed < 1000 {
		t.Error("too few pass through to show anything")
	}
}
