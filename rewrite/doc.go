// Package rewrite changes IR by patterns, and holds the transformations that
// need no knowledge of any dialect: [CSE], [Inline], [SymbolDCE], [HoistInvariants],
// [ReconcileCasts] and [Link].
//
// A [Pattern] is a function on one op. It decides first: it either declines,
// having changed nothing, or makes its whole change. Nothing is rolled back, so
// after an error the module is fit only for reporting. A pattern may change the
// IR by any means of package ir; the driver hears of it from the module.
//
// A [Set] of patterns is frozen and may be shared between goroutines. [Greedy]
// applies one until nothing changes, and [Walk] tries each op once. Both cost
// the same however many patterns there are for other ops, and are deterministic.
package rewrite
