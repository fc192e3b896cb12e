package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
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

	table      *Table
	record     *Record
	group      func(j job) *lowering // set for a [Group]
	rule       Rule                  // what Rule points to
	spaces     []*Rule
	proofs     *answers[Proof] // its family's, or else its own
	ownProofs  answers[Proof]
	strategies answers[Strategy]
}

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
	return t.signatureOf(key, func(s *Signature) *Rule {
		s.Types, s.NumOperands, s.Storage, s.record = t.typesOf(op), op.NumOperands(), r.storage, r
		rule := t.ruleOf(op, r, s.Types)
		s.Cheap, s.OnHost = rule != nil && r.cheap != nil && r.cheap(op), r.onHost != nil && r.onHost(op)
		return rule
	})
}

// typesOf lists the types of op's operands, and then of its results.
func (t *Table) typesOf(op ir.Op) []ir.Type {
	types := t.store.types.Make(op.NumOperands() + op.NumResults())[:0]
	for i := range op.NumOperands() {
		types = append(types, op.Operand(i).Type())
	}
	for i := range op.NumResults() {
		types = append(types, op.Result(i).Type())
	}
	return types
}

// signatureOf has describe fill in a new signature, and return its rule.
func (t *Table) signatureOf(key []int32, describe func(*Signature) *Rule) *Signature {
	t.key = key
	known, _ := t.signatures.At(key)
	if *known != nil && !t.NoMemo {
		return *known
	}
	s := t.store.signatures.New()
	s.table, s.ID = t, t.signatures.Len()-1
	if *known != nil {
		s.ID = (*known).ID
	} else {
		*known = s
	}
	t.adopt(s, describe(s), key)
	return s
}

// firstTypeInKey is where the types start in what appendOp appends.
const firstTypeInKey = 2

// appendOp appends op's kind, properties and types. Those of results are negative, which ends the list.
func appendOp(key []int32, op ir.Op) []int32 {
	key = append(key, int32(op.Kind()), int32(op.Props().ID()))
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
