package compare

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
)

// InF64 returns copies of a global and a per-device module that compute in f64.
func InF64(global, local *ir.Module) (wideGlobal, wideLocal *ir.Module) {
	wide := newForms(global, local, Options{}).at(double)
	return wide.global, wide.local
}

func IsCollective(op ir.Op) bool { return isCollective(op) }

func Distance(a, b *tensor.Tensor, at int) float64 { return distance(a, b, at) }
