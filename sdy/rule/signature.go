package rule

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// A Signature is all that like ops have in common: name, properties, types, the shape
// of the body, and which operands are constants of a kind that matters. It keys every
// memo of the partitioner, and each answer is a function of it and of layouts alone.
type Signature struct {
	// ID numbers the signatures of a table.
	ID int
	// Rule is as [Table.Of] returns it.
	Rule *Rule
	// Types has those of the operands, then the results.
	Types       []ir.Type
	NumOperands int
	Storage     Storage
	// Cheap says that the op can be repeated wherever its result is needed in another layout.
	Cheap bool
	// OnHost says that the results lie in the host's memory.
	OnHost bool

	record     *Record
	group      func(j job) *lowering // set for a [Group]
	spaces     []*Rule
	proofs     map[layoutsKey]*Proof
	strategies map[layoutsKey]*Strategy
}

// A layoutsKey has the layouts of an op's tensors. Ops with more are few, and have no memo.
type layoutsKey [8]*layout.Layout

// remember returns what compute does, from a memo if it can.
func remember[T any](memo *map[layoutsKey]*T, layouts []*layout.Layout, compute func() *T) *T {
	var key layoutsKey
	if copy(key[:], layouts) < len(layouts) {
		return compute()
	}
	answer, ok := (*memo)[key]
	if !ok {
		if *memo == nil {
			*memo = map[layoutsKey]*T{}
		}
		answer = compute()
		(*memo)[key] = answer
	}
	return answer
}

// A narrowKey holds the key of most signatures without an allocation.
type narrowKey [8]int32

// Signature returns that of op, which must verify and have its global types.
func (t *Table) Signature(op ir.Op) *Signature {
	r := t.Record(op)
	key := appendOp(t.key[:0], op)
	if r.open {
		key = append(key, int32(op.Attrs().ID()))
	}
	if r.linear != nil {
		key = appendSplats(key, op)
	}
	if r.variant != nil {
		key = r.variant(op, key)
	}
	if op.NumRegions() > 0 {
		key = appendRegions(key, op)
	}
	return t.signatureOf(key, func() *Signature {
		s := &Signature{Rule: t.ruleOf(op, r), Types: append(op.OperandTypes(), op.ResultTypes()...), NumOperands: op.NumOperands(), Storage: r.storage, record: r}
		s.Cheap, s.OnHost = s.Rule != nil && r.cheap != nil && r.cheap(op), r.onHost != nil && r.onHost(op)
		return s
	})
}

func (t *Table) signatureOf(key []int32, build func() *Signature) *Signature {
	var narrow narrowKey
	var wide string
	var s *Signature
	if t.key = key; len(key) < len(narrow) {
		narrow[copy(narrow[:], key)] = math.MinInt32
		s = t.narrow[narrow]
	} else {
		var room [128]byte
		spelled := appendInts(room[:0], key...)
		if s = t.wide[string(spelled)]; s == nil {
			wide = string(spelled)
		}
	}
	if s != nil && !t.NoMemo {
		return s
	}
	fresh := build()
	switch fresh.ID = len(t.narrow) + len(t.wide); {
	case s != nil:
		fresh.ID = s.ID
	case wide != "":
		t.wide[wide] = fresh
	default:
		t.narrow[narrow] = fresh
	}
	return fresh
}

// appendOp appends op's kind, properties and types. Those of results are negative, which ends the list.
func appendOp(key []int32, op ir.Op) []int32 {
	key = append(key, int32(op.Kind()), 0)
	if props := op.Props(); props != nil {
		key[len(key)-1] = int32(props.ID()) + 1
	}
	for i := range op.NumOperands() {
		key = append(key, int32(op.Operand(i).Type().ID())+1)
	}
	for i := range op.NumResults() {
		key = append(key, -int32(op.Result(i).Type().ID())-1)
	}
	return key
}

// appendSplats appends which operands are zeros or scales, if any is.
func appendSplats(key []int32, op ir.Op) []int32 {
	for i := range op.NumOperands() {
		if kind := splatKindOf(op.Operand(i)); kind != noSplat {
			key = append(key, int32(i)<<2|int32(kind))
		}
	}
	return key
}

// maxBodyOps bounds the body that like ops are compared by. An op with a larger one is like no other.
const maxBodyOps = 32

// appendRegions appends the ops of op's regions, and how they are wired.
func appendRegions(key []int32, op ir.Op) []int32 {
	var room [2 * maxBodyOps]ir.Value
	values, ops := room[:0], 0
	for r := range op.NumRegions() {
		region := op.Region(r)
		if region.NumBlocks() != 1 {
			return append(key, -1, int32(op.ID()))
		}
		key = append(key, 0, int32(region.Entry().NumArgs()))
		for i := range region.Entry().NumArgs() {
			values = append(values, region.Entry().Arg(i))
		}
		for inner := region.Entry().First(); inner.Valid(); inner = inner.Next() {
			if ops++; ops > maxBodyOps || inner.NumRegions() > 0 || len(values) > len(room) {
				return append(key, -1, int32(op.ID()))
			}
			key = appendOp(key, inner)
			for i := range inner.NumOperands() {
				key = append(key, int32(slices.Index(values, inner.Operand(i))))
			}
			for i := range inner.NumResults() {
				values = append(values, inner.Result(i))
			}
		}
	}
	return key
}

// Tensor returns the type of tensor t, or nil if it is no tensor.
func (s *Signature) Tensor(t int) *ir.TensorType {
	tensor, _ := s.Types[t].(*ir.TensorType)
	return tensor
}

// combiners says how each result of op is merged along the reduced factors, or is nil if they cannot be.
func (s *Signature) combiners(op ir.Op) []local.Combiner {
	if s.record.Combiners == nil {
		return slices.Repeat([]local.Combiner{local.Sum}, op.NumResults())
	} else if by := s.record.Combiners(op); len(by) == op.NumResults() {
		return by
	}
	return nil
}
