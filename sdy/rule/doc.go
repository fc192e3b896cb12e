// Package rule says how each op can be partitioned.
//
// A [Rule] maps every dimension of an op's operands and results to factors, as
// an einsum maps them to letters: a matrix product is ([i, k], [k, j])->([i, j]),
// and a reshape that merges two dimensions is ([i, j])->([ij]). A [Table] finds
// the rule of an op. A [Projection] restates the shardings of an op's tensors as
// axes per factor, which is where they can be compared.
//
// A rule has two faces. [Rule.Factor] says what splitting a factor really takes,
// and is the only definition of "computable locally". [Rule.Spec] is the rule as
// Shardy prints it and propagates along it, which is laxer for some ops.
//
// Tensors are numbered with the operands first, then the results.
package rule
