package sdy

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

// The codes of attributes in bytecode. Each part of an attribute is an entry of its own.
const (
	manualAxesCode = iota
	meshAxisCode
	meshCode
	subAxisCode
	axisCode
	dimCode
	shardingCode
	perValueCode
	dimFactorsCode
	tensorFactorsCode
	ruleCode
	axisListCode
	axesPerDimCode
	moveCode
	movesCode
	unreducedShardingCode
	unreducedPerValueCode
	reductionShardingCode
)

func encoding() *bytecode.Encoding {
	return &bytecode.Encoding{
		ReadAttr: readAttr, WriteAttr: writeAttr,
		LaterProps: map[string][]string{allReduceName: {reductionProp}, reduceScatterName: {reductionProp}},
	}
}

func readPart[T any](r *bytecode.Reader) T { return bytecode.As[*partAttr[T]](r, r.Attr()).value }

func readAxes(r *bytecode.Reader) []Axis { return bytecode.List(r, readPart[Axis]) }

func readAttr(r *bytecode.Reader, code uint64) ir.Attr {
	switch c := r.Context(); code {
	case manualAxesCode:
		return newManualAxes(c, bytecode.List(r, func(r *bytecode.Reader) Axis { return Axis{Name: r.StringAttr()} }))
	case meshAxisCode:
		return meshAxisPart(c, MeshAxis{r.Text(), r.Int()})
	case meshCode:
		axes, ids := bytecode.List(r, readPart[MeshAxis]), r.Ints()
		if len(ids) == 0 {
			ids = nil
		}
		m, err := NewMesh(c, axes, ids)
		return bytecode.Must(r, m, err)
	case subAxisCode:
		a := Axis{PreSize: r.Int(), Size: r.Int()}
		if a == (Axis{}) { // it would pass for the whole axis
			r.Failf("a sub-axis needs a pre-size of at least 1 and a size of at least 2")
		}
		return subAxisPart(c, a)
	case axisCode:
		a := Axis{Name: r.Text()}
		if part := r.OptionalAttr(); part != nil {
			sub := bytecode.As[*partAttr[Axis]](r, part).value
			a.PreSize, a.Size = sub.PreSize, sub.Size
		}
		return axisPart(c, a)
	case dimCode:
		d := Dim{Axes: readAxes(r), Open: !r.Bool()}
		if priority, has := r.Flagged(); has {
			d.Priority, d.HasPriority = int64(priority), true
		}
		return dimPart(c, d)
	case shardingCode, unreducedShardingCode, reductionShardingCode:
		return readSharding(r, code)
	case perValueCode, unreducedPerValueCode:
		return NewPerValue(c, bytecode.List(r, func(r *bytecode.Reader) *Sharding { return bytecode.As[*Sharding](r, r.Attr()) }))
	case dimFactorsCode:
		return dimFactorsPart(c, readFactors(r, math.MaxInt32/2))
	case tensorFactorsCode:
		return tensorFactorsPart(c, bytecode.List(r, readPart[[]int]))
	case ruleCode:
		return readRule(r)
	case axisListCode:
		return newAxisList(c, readAxes(r))
	case axesPerDimCode:
		return newAxesPerDim(c, bytecode.List(r, func(r *bytecode.Reader) []Axis { return bytecode.As[*axisListAttr](r, r.Attr()).axes }))
	case moveCode:
		return movePart(c, Move{readAxes(r), r.Int(), r.Int()})
	case movesCode:
		return newMoves(c, bytecode.List(r, readPart[Move]))
	}
	return nil
}

func readSharding(r *bytecode.Reader, code uint64) *Sharding {
	var spec ShardingSpec
	if mesh := r.Attr(); ir.SymbolRefKind().Match(mesh) {
		spec.Mesh.Name = mesh.(*ir.SymbolRefAttr).Name()
	} else {
		spec.Mesh.Inlined = bytecode.As[*Mesh](r, mesh)
	}
	if spec.Dims, spec.Replicated = bytecode.List(r, readPart[Dim]), readAxes(r); code != shardingCode {
		spec.Unreduced = readAxes(r)
	}
	if code == reductionShardingCode {
		by := r.Int()
		if uint64(by) >= uint64(len(reductionKeywords)) {
			r.Failf("%d is not the code of one of %q", by, reductionKeywords)
		}
		spec.Reduction = Reduction(by)
	}
	return NewSharding(r.Context(), spec)
}

// readFactors reads indices below n.
func readFactors(r *bytecode.Reader, n int) []int {
	return bytecode.List(r, func(r *bytecode.Reader) int {
		f := r.Int()
		if f < 0 || f >= int64(n) {
			r.Failf("a sharding rule has no factor %d", f)
		}
		return int(f)
	})
}

func readRule(r *bytecode.Reader) *OpShardingRule {
	spec := RuleSpec{
		Factors:  bytecode.List(r, func(r *bytecode.Reader) Factor { return Factor{Size: r.Int()} }),
		Operands: bytecode.List(r, readPart[[][]int]), Results: bytecode.List(r, readPart[[][]int]),
	}
	for _, set := range factorSets {
		for _, i := range readFactors(r, len(spec.Factors)) {
			switch f := &spec.Factors[i]; {
			case set.kind == PassThrough:
				f.Blocked = true
			case f.Kind != PassThrough:
				r.Failf("factor %s can be in only one of reduction, need_replication and permutation", factorName(i))
			default:
				f.Kind = set.kind
			}
		}
	}
	spec.Custom = r.Bool()
	return NewOpShardingRule(r.Context(), spec)
}

func writeParts[T any](w *bytecode.Writer, parts []T, part func(*ir.Context, T) ir.Attr) *bytecode.Writer {
	return bytecode.WriteList(w, parts, func(w *bytecode.Writer, x T) *bytecode.Writer { return w.Attr(part(w.Context(), x)) })
}

// writeAttr writes meshes and shardings, which Shardy has read in this form since it had one. The rest are text.
func writeAttr(w *bytecode.Writer, a ir.Attr) bool {
	switch a := a.(type) {
	case *Mesh:
		writeParts(w.Uint(meshCode), a.Axes(), meshAxisPart).Ints(a.DeviceIDs())
	case *partAttr[MeshAxis]:
		w.Uint(meshAxisCode).Text(a.value.Name).Int(a.value.Size)
	case *partAttr[Axis]:
		switch axis := a.value; {
		case a.mnemonic == subAxisMnemonic:
			w.Uint(subAxisCode).Int(axis.PreSize).Int(axis.Size)
		case axis == Axis{Name: axis.Name}:
			w.Uint(axisCode).Text(axis.Name).OptionalAttr(nil)
		default:
			w.Uint(axisCode).Text(axis.Name).OptionalAttr(subAxisPart(w.Context(), Axis{PreSize: axis.PreSize, Size: axis.Size}))
		}
	case *partAttr[Dim]:
		writeParts(w.Uint(dimCode), a.value.Axes, axisPart).Bool(!a.value.Open).Flagged(uint64(a.value.Priority), a.value.HasPriority)
	case *Sharding:
		writeSharding(w, a.Spec())
	case *PerValue:
		code := uint64(perValueCode)
		if slices.ContainsFunc(a.Shardings(), func(s *Sharding) bool { return len(s.Unreduced()) > 0 }) {
			code = unreducedPerValueCode
		}
		writeParts(w.Uint(code), a.Shardings(), func(_ *ir.Context, s *Sharding) ir.Attr { return s })
	default:
		return false
	}
	return true
}

func writeSharding(w *bytecode.Writer, spec ShardingSpec) {
	code := uint64(shardingCode)
	if spec.Reduction != Sum {
		code = reductionShardingCode
	} else if len(spec.Unreduced) > 0 {
		code = unreducedShardingCode
	}
	if w.Uint(code); spec.Mesh.Inlined != nil {
		w.Attr(spec.Mesh.Inlined)
	} else {
		w.Attr(w.Context().SymbolRefAttr(spec.Mesh.Name))
	}
	if writeParts(writeParts(w, spec.Dims, dimPart), spec.Replicated, axisPart); code != shardingCode {
		writeParts(w, spec.Unreduced, axisPart)
	}
	if code == reductionShardingCode {
		w.Int(int64(spec.Reduction))
	}
}
