// Package convert lowers IR from one set of ops and types to another, in the
// manner of MLIR's dialect conversion.
//
// A [Conversion] says which ops may remain (its [Target]), what becomes of each
// value's type (its [TypeConverter]), and how to rewrite ops (its patterns). A
// value converts to any number of values, and two values of one type may convert
// differently. [Partial] and [Full] rewrite until the ops are legal. [Each]
// rewrites every op exactly once, for when legality cannot be read off an op.
//
// Ops are visited in order, an op before those in its regions. Every change is
// immediate and nothing is rolled back: a pattern decides first, and after an
// error the module is fit only for reporting. Where converted and unconverted
// values meet, the driver bridges them with builtin.unrealized_conversion_cast,
// and at the end it removes the bridges that lead nowhere.
package convert
