// Package cost is the one cost model that the planner and the report share:
// the bytes that a device receives, the arithmetic that it does and the memory
// that it holds.
//
// Collectives are priced as ring algorithms, with no latency and no topology.
// Ops are priced as written: nothing is assumed about fusion or scheduling.
// A dynamic size counts as its bound, or as 1 if it has none.
package cost
