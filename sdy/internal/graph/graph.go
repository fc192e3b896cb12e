// Package graph reads a program as nodes and values, across calls, loops and branches.
//
// A node is what a planner chooses for: an op that computes, or a port, which passes
// a value on in one layout. The loop
//
//	%r = while (%x = %a) { %y = add %x, %b; return %y }
//
// has a node for the add, and a port with the uses of %a and %y and the values %x and %r.
// Building a graph changes no IR.
package graph

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A Graph describes the functions of one symbol table.
type Graph struct {
	Root    ir.Op
	Rules   *rule.Table
	Layouts *layout.Table

	Nodes  []Node
	Values []Value
	// Uses are in the order of the program.
	Uses   []Use
	Scopes []Scope
	Funcs  []Func
	// Forwarded lists the ops that only steered propagation. Their results stand for their operands.
	Forwarded []ir.Op
	Manuals   []Manual
	// End is beyond every position.
	End int32

	byID  []ValueID // by ir.Value.ID, plus 1
	users []UseID   // grouped by value
}

// The IDs index the lists of a [Graph].
type (
	NodeID  int32
	ValueID int32
	UseID   int32
	ScopeID int32
)

// A Role tells the kinds of node apart. All but Compute are ports.
type Role uint8

const (
	Compute    Role = iota
	Constraint      // or a reshard or an sdy collective, which on global values are all one
	Argument        // of a function
	Result          // of a function
	Carry           // of a loop
	Edge            // any other value that an op with regions, or a barrier, passes on
	Boundary        // of a manual computation: tensor 0 is what comes, and 1 what goes on
	Whole           // what steers control flow, or enters or leaves a region that is not understood
)

// String returns the role in lower case.
func (r Role) String() string {
	return [...]string{"compute", "constraint", "argument", "result", "carry", "edge", "boundary", "whole"}[r]
}

// A Node has a layout for each of its tensors.
type Node struct {
	Op ir.Op
	// Signature is set for a node that computes, whose tensors are its operands and then its
	// results. Group is set if it stands for several ops.
	Signature *rule.Signature
	Group     *rule.Group
	// Type is that of a port, and Hint its layout as written or inferred.
	Type ir.Type
	Hint *layout.Layout
	// Index says which argument or result of Op a port is.
	Index int32
	// FirstUse starts the operands of a node that computes, and First its results or a port's first value.
	FirstUse UseID
	First    ValueID
	Scope    ScopeID
	// At is the position in the program.
	At   int32
	Role Role
	// Fixed says that a port's hint binds.
	Fixed bool
}

// A Value is a tensor of one node.
type Value struct {
	IR ir.Value
	// Hint is the layout that is written on it.
	Hint   *layout.Layout
	Node   NodeID
	Tensor int32
	Scope  ScopeID
	// At is the position after which it exists.
	At          int32
	first, last int32 // in Graph.users
}

// A Use makes a value a tensor of a node.
type Use struct {
	// Use is where the IR has it. For a group, Op is the first of its ops.
	ir.Use
	Value  ValueID
	Node   NodeID
	Tensor int32
	Scope  ScopeID
	At     int32
}

// A Kind says how the ops of a scope come to run.
type Kind uint8

const (
	Function Kind = iota
	Loop
	Branch
	Once  // the body of a manual or named computation, or a region of an embedder's op
	Inner // a region that computes on elements, as a reduction's does
	Opaque
)

// A Scope is a block, which spans the positions from Start to End.
type Scope struct {
	Block  ir.Block
	Kind   Kind
	Parent ScopeID // -1 for a function's
	Func   int32
	// OwnerAt is the position of the op that holds the block, and OwnerEnd the last in any of its regions.
	Start, End, OwnerAt, OwnerEnd int32
	// Trips is how often a loop runs it, or 1 if Unbounded.
	Trips     float64
	Unbounded bool
	// Runs multiplies the trips of the loops around it, and adds up the calls that lead to it.
	// A loop whose trips are not known counts as a few, so that plans keep work out of it.
	Runs float64
	// Manual lists the axes of the manual computations around it, which are on Mesh.
	Manual []sdy.Axis
	Mesh   *sdy.Mesh
}

// A Func is a function. It has no scope if it is only declared.
type Func struct {
	fn.FuncOp
	Args, Results []NodeID
	Scopes        []ScopeID // those of its own blocks
	Calls         []Call    // that it makes
	// Entry says that something other than a call runs it.
	Entry, Recursive bool
	// Axes lists those that its shardings name, by mesh, up to [MaxAxes].
	Axes []MeshAxis
}

// A MeshAxis is a whole axis of a mesh.
type MeshAxis struct {
	Mesh *sdy.Mesh
	Axis sdy.Axis
}

// A Call is a place where one function runs another.
type Call struct {
	Op     ir.Op
	Callee int32
	Scope  ScopeID
	At     int32
}

// A Manual is a manual computation, with the shardings that it can run with.
type Manual struct {
	sdy.ManualComputationOp
	In, Out []*sdy.Sharding
}

// UsesOf lists the uses of a value, in order.
func (g *Graph) UsesOf(v ValueID) []UseID { return g.users[g.Values[v].first:g.Values[v].last] }

// ValueOf returns the value that stands for v, and whether there is one. There is none inside a group.
func (g *Graph) ValueOf(v ir.Value) (ValueID, bool) {
	if v.ID() >= len(g.byID) {
		return -1, false
	}
	return g.byID[v.ID()] - 1, g.byID[v.ID()] > 0
}

// Operands lists the uses of a node that computes, or the one operand of its op that a port takes.
func (g *Graph) Operands(n *Node) []Use {
	if n.Signature == nil {
		return g.Uses[n.FirstUse:][:1]
	}
	return g.Uses[n.FirstUse:][:n.Signature.NumOperands]
}

// Results lists the values of a node that computes.
func (g *Graph) Results(n *Node) []Value {
	return g.Values[n.First:][:len(n.Signature.Types)-n.Signature.NumOperands]
}

// Contains reports whether a scope is the other, or lies around it.
func (g *Graph) Contains(outer, inner ScopeID) bool {
	return g.Scopes[outer].Start <= g.Scopes[inner].Start && g.Scopes[inner].End <= g.Scopes[outer].End
}

// FuncOf returns the index of f, or -1.
func (g *Graph) FuncOf(f ir.Op) int32 {
	return int32(slices.IndexFunc(g.Funcs, func(other Func) bool { return other.Op == f }))
}

// MaxAxes bounds the axes that a plan moves, since each move takes time in proportion to the whole program.
// Only a program on dozens of meshes has more. The others stay where its shardings put them.
const MaxAxes = 32
