// Package ir is a generic intermediate representation in the manner of MLIR,
// with its parser, printer and verifier.
//
// A [Module] owns a tree of ops. An [Op] has operands, results, attributes and
// regions; a [Region] holds blocks, and a [Block] holds arguments and ops. Op,
// Value, Block and Region are small comparable handles into the module's
// storage, and their zero value means none. Their ids are dense and never
// reused, so a side table is a slice. Using an erased op panics.
//
// Types and attributes are immutable and interned in a [Context], so == and
// type switches work on them. Slices that they return must not be modified.
//
// A dialect is a table of [OpDef] rows. A [Registry] of dialects is frozen and
// may be shared. A Context and its modules have one writer at a time, while
// any number of goroutines may print. Separate Contexts are independent.
package ir
