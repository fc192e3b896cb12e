package rule

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/stablehlo"
)

// customCallRecord returns our record of the calls of a target.
func customCallRecord(target string) *Record {
	r := Record{}
	switch target {
	case "mhlo.topk":
		r = topKRecord()
	case "X64Combine":
		r.variant = func(op ir.Op, key []int32) []int32 { return append(key, int32(bit(seedsGenerator(op)))) }
	case "tpu_custom_call":
		r.estimate = pricing.EstimateOf
	case "MoveToHost":
		r.onHost = always
	case "annotate_device_placement":
		r.onHost = func(op ir.Op) bool {
			place, _ := ir.AttrOf[*ir.DictAttr](op, "mhlo.frontend_attributes").Get("_xla_buffer_placement").(*ir.StringAttr)
			return place != nil && strings.HasSuffix(place.Value(), "_host")
		}
	}
	r.build, r.open = customCall, true
	return &r
}

// KnowsWork reports whether the flops of op, whose signature is s, are known.
func (s *Signature) KnowsWork(op ir.Op) bool {
	r := s.record
	if r.estimate != nil {
		_, ok := r.estimate(op)
		return ok
	}
	return !r.open || r.Flops != nil
}

// estimated is the work that a kernel declares. Under a rule, a device does the share that it has of the most split tensor.
func (j job) estimated() (flops, traffic float64, ok bool) {
	if j.sig.record.estimate == nil {
		return 0, 0, false
	}
	e, ok := j.sig.record.estimate(j.op)
	share := 1.0
	for t, l := range j.all {
		if whole := pricing.TileBytes(j.sig.Types[t], nil); whole > 0 {
			share = min(share, float64(pricing.TileBytes(j.sig.Types[t], l))/float64(whole))
		}
	}
	return share * e.Flops, share * e.Traffic, ok
}

// customCall has the rules of the custom calls that XLA itself defines. Nothing
// has verified their types, so each rule checks them.
func customCall(b *builder) {
	if b.result == 0 || b.result == len(b.shapes) {
		b.misfit = true
		return
	}
	lax := whole().printedAs(sdy.PassThrough)
	target := stablehlo.CustomCallOp{Op: b.op}.CallTargetName()
	switch n := b.rank(0) - 2; target {
	case "annotate_device_placement", "InspectSharding", "LayoutConstraint", "MoveToDevice", "MoveToHost",
		"mhlo.erf", "X64SplitHigh", "X64SplitLow", "xla.megascale.provide_metadata":
		b.sameShapes(elementwise)
	case "X64Combine":
		b.sameShapes(x64Combine)
	case "Cholesky", "CompactWyHelper", "InvertDiagBlocksLowerTriangular", "InvertDiagBlocksUpperTriangular":
		b.sameShapes(matrices(lax))
	case "Eigh":
		if b.batches(n, 2, 2, 1) {
			b.tie(lax, site{0, n}, site{1, n})
			b.tie(lax, site{0, n + 1}, site{1, n + 1}, site{2, n})
		}
	case "Qr", "QrDecompositionBlock":
		b.reflectors(n, 1, 2)
	case "ProductOfElementaryHouseholderReflectors":
		b.reflectors(n, 2, 1)
	case "LuDecomposition":
		b.matrixBatches(n)
	case "cu_lu_pivots_to_permutation", "hip_lu_pivots_to_permutation":
		b.matrixBatches(n + 1)
	case "mhlo.topk":
		topK(b)
	case "ApproxTopK", "PartialReduce":
		approxTopK(b)
	default:
		switch stablehlo.LapackRoutine(target) {
		case "potrf", "trsm", "getrf", "geqrf", "geqp3", "orgqr", "ormqr", "syevd", "geev", "gees", "gehrd", "sytrd",
			"gesdd", "gesvd", "gesvdj", "gesvdp":
			b.matrixBatches(n)
		case "gtsv": // its first operand is a diagonal
			b.matrixBatches(n + 1)
		default:
			b.misfit = true
		}
	}
}

// matrixBatches is the rule of a routine that treats each entry of the first n dimensions on its own, and needs the others whole.
func (b *builder) matrixBatches(n int) {
	if b.misfit = n < 0 || slices.ContainsFunc(b.shapes[b.result:], func(shape []int64) bool { return len(shape) < n }); b.misfit {
		return
	}
	for d := range n {
		b.tie(free(), b.all(d)...)
	}
	for t := range b.shapes {
		for d := n; d < b.rank(t); d++ {
			b.tie(whole(), site{t, d})
		}
	}
}

func (b *builder) sameShapes(build func(*builder)) {
	if b.misfit = slices.ContainsFunc(b.shapes, func(shape []int64) bool { return !slices.Equal(shape, b.shapes[0]) }); !b.misfit {
		build(b)
	}
}

// x64Combine joins the halves of 64-bit integers. The state of a random generator stays whole.
func x64Combine(b *builder) {
	b.elementwiseBut(where(whole().block(), func(int) bool { return seedsGenerator(b.op) }))
}

func seedsGenerator(op ir.Op) bool {
	for _, v := range op.Results() {
		for use := range v.Uses() {
			if _, ok := ir.As[stablehlo.RngBitGeneratorOp](use.Op); ok {
				return true
			}
		}
	}
	return false
}

// reflectors is the rule of an op between the matrices of operand 0 and of another
// tensor, with the scales of their Householder reflectors in a third.
func (b *builder) reflectors(batch, matrix, scales int) {
	extra := []int{2, 2, 2}
	if extra[scales] = 1; b.batches(batch, extra...) {
		b.tie(whole(), site{0, batch}, site{matrix, batch})
		b.tie(whole(), site{0, batch + 1}, site{matrix, batch + 1})
		b.tie(whole(), site{scales, batch})
	}
}

// approxTopK takes inputs and as many initial values, and shortens one dimension of each input.
func approxTopK(b *builder) {
	dim, ok := reductionDim(b.op)
	if b.misfit = !ok || dim < 0 || dim >= int64(b.rank(0)) ||
		slices.ContainsFunc(b.shapes, func(shape []int64) bool { return len(shape) != 0 && len(shape) != b.rank(0) }); b.misfit {
		return
	}
	for d := range b.rank(0) {
		if int64(d) != dim {
			b.tie(free(), b.all(d)...)
			continue
		}
		b.tie(whole().printedAs(sdy.PassThrough), b.across(0, b.result, d)...)
		b.tie(whole().block(), b.across(b.result, len(b.shapes), d)...)
	}
}

// reductionDim reads the setting from a call's configuration: a dictionary, or JSON.
func reductionDim(op ir.Op) (int64, bool) {
	for _, name := range []string{"mhlo.backend_config", "backend_config"} {
		switch config := op.Attr(name).(type) {
		case *ir.DictAttr:
			if dim, ok := config.Get("reduction_dim").(*ir.IntAttr); ok {
				return dim.Value(), true
			}
		case *ir.StringAttr:
			var fields struct {
				Dim *int64 `json:"reduction_dim"`
			}
			if json.Unmarshal([]byte(config.Value()), &fields) == nil && fields.Dim != nil {
				return *fields.Dim, true
			}
		}
	}
	return 0, false
}
