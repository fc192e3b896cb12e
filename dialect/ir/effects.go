package ir

// Effects is a set of things that running an op may do besides computing its results.
type Effects uint8

const (
	// Reads memory: the op may be erased if it is unused, and merged with an equal one if nothing between them writes.
	Reads Effects = 1 << iota
	// Allocates the memory of its results: the op may be erased if it is unused, and is never merged.
	Allocates
	// Writes memory, or does anything else that can be observed.
	Writes
	// Frees memory.
	Frees
	// AnyEffect is what an op has whose row names none and is not [Pure].
	AnyEffect = Reads | Allocates | Writes | Frees
)

// ownEffects leaves out those of op's regions.
func (op Op) ownEffects() Effects {
	switch def := op.Def(); {
	case def.HasEffects != nil && !def.HasEffects(op), def.HasEffects == nil && def.Traits&Pure != 0:
		return 0
	case def.Effects != 0:
		return def.Effects
	}
	return AnyEffect
}

// Effects is what op and the ops in its regions may do.
func (op Op) Effects() Effects {
	all := op.ownEffects()
	if all != AnyEffect && op.d.regions.n > 0 {
		op.walkRegions(func(inner Op) bool {
			if def := inner.Def(); def.Traits&Terminator == 0 || def.HasEffects != nil || def.Effects != 0 {
				all |= inner.ownEffects()
			}
			return all != AnyEffect
		})
	}
	return all
}

// HasEffects reports whether running op, or an op in its regions, may do more
// than compute its results.
func (op Op) HasEffects() bool { return op.Effects() != 0 }

// Erasable reports whether op may be erased once its results are unused.
func (op Op) Erasable() bool { return !op.Is(Terminator|Symbol) && op.Effects()&(Writes|Frees) == 0 }

// Speculatable reports whether op may run where the program would not have run
// it: it has no effects, always ends, and is defined for all operands.
func (op Op) Speculatable() bool {
	return !op.HasEffects() && op.walk(func(inner Op) bool {
		hook := inner.Def().Speculatable
		return hook == nil || hook(inner)
	})
}
