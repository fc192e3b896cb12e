// Package pricing is the one cost model of the planner, the search and the report: the
// bytes that a device receives, the arithmetic that it does and, on a [cost.Machine], the time.
//
// Collectives are rings. Computing is a roofline, in which elementwise and layout
// ops fuse into their users, and does not overlap with communicating. A dynamic size
// counts as its bound, or as 1 if it has none.
package pricing
