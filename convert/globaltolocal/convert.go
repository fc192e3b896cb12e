// Package globaltolocal turns a program on global tensors, with sdy shardings
// and explicit sdy collectives, into the program that each device runs.
//
// It adds no communication of its own. It first checks that every op can be
// computed from the tiles at hand, and otherwise fails at that op and leaves the
// module as it was. Then each tensor shrinks to its tile, ops that speak of
// position learn where their tile lies, sdy's collectives become StableHLO's,
// and manual computations are inlined. Nothing is folded or merged.
package globaltolocal

import (
	"context"
	"flag"
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Options adjust [Convert]. The zero value is the pass's default.
type Options struct {
	local.Options
	// PerDimAllGather gathers one dimension after another, instead of all in one collective.
	PerDimAllGather bool
	// CombineReduceScatter scatters several dimensions in one reduce_scatter,
	// instead of slicing the result of an all_reduce.
	CombineReduceScatter bool
	// Rules holds the embedder's own records. It may be nil.
	Rules rule.Set
}

// Flags declares the options on fs, under the names that the pass gives them.
func (o *Options) Flags(fs *flag.FlagSet) {
	fs.BoolVar(&o.PerDimAllGather, "per-dim-all-gather", o.PerDimAllGather, "gather one dimension after another, instead of all in one collective")
	fs.BoolVar(&o.CombineReduceScatter, "combine-multi-dimension-reduce-scatter", o.CombineReduceScatter, "scatter several dimensions in one reduce_scatter, instead of an all_reduce and a slice")
	o.Options.Flags(fs)
}

// Pass returns sdy-convert-global-to-local, which runs [Convert]. rules may be nil.
func Pass(rules rule.Set) pass.Pass {
	return pass.Pass{
		Name:    "sdy-convert-global-to-local",
		Summary: "Turn a sharded program with explicit collectives into the program of one device",
		Options: func(fs *flag.FlagSet) pass.Func {
			opts := Options{Rules: rules}
			opts.Flags(fs)
			return func(ctx context.Context, root ir.Op) error { return Convert(ctx, root.Module(), opts) }
		},
	}
}

// Convert rewrites m, which must verify, as the program of one device. Meshes and
// the shardings of functions stay, to say which tile each device has. It marks m
// with [sdy.MarkPerDevice], and refuses a module that is marked.
func Convert(ctx context.Context, m *ir.Module, opts Options) (err error) {
	at := m.Op()
	defer ir.Recover(&err, "sdy-convert-global-to-local", &at)
	if min(opts.Replicas, opts.Partitions) < 0 || max(opts.Replicas, opts.Partitions) > sdy.MaxDevices {
		return m.Errorf(m.Op().Loc(), "replica-count and partition-count must be between 1 and %d", sdy.MaxDevices)
	}
	rules := rule.NewTable(opts.Rules)
	if err := rules.Verify(m.Op()); err != nil {
		return err
	}
	plan, err := check(ctx, m, rules)
	if err != nil {
		return err
	}
	if err := sdy.VerifyScopes(plan.manuals); err != nil {
		return err
	}
	if len(plan.meshes) == 0 && hlosharding.HasAnnotations(m) {
		return m.Errorf(m.Op().Loc(), "the shardings are in XLA's notation, which this pass does not read; run --sdy-partition, or --sdy-import-mhlo-shardings first")
	}
	entries := map[string]*ir.FuncType{}
	for f := range fn.Funcs(m) {
		if isEntry(f) {
			entries[f.SymbolName()] = f.Type()
		}
	}
	l := &localizer{plan: plan, opts: opts, grid: local.NewGrid(m, opts.Options), rules: rules}
	for _, use := range plan.meshes {
		// The counts must fit even a mesh that no new code will name.
		b := ir.NewBuilder(ir.Before(use.op), use.op.Loc())
		if l.grid.Device(b, use.ref, use.mesh); b.Err() != nil {
			return use.op.Errorf("%w", b.Err())
		}
	}
	if opts.Replicas > 1 {
		l.numberAsReplicas(m)
	}
	err = convert.Each(ctx, m.Op(), convert.Conversion{
		Types: l.localType,
		Patterns: slices.Concat(l.structurePatterns(), l.collectivePatterns(), l.sourcePatterns(),
			l.slicePatterns(), l.dynamicSlicePatterns(), l.gatherPatterns(), l.reducePatterns(), l.windowPatterns(), l.convolutionPatterns()),
	})
	if err != nil {
		return err
	}
	local.SeparateSlices(l.indexing)
	sdy.MarkPerDevice(m.Op(), entries)
	return nil
}

// A localizer holds what the patterns share. They rely on the check, and refuse nothing.
type localizer struct {
	*plan
	opts     Options
	grid     *local.Grid
	indexing []ir.Op // the program's own ops whose starts may be out of range
	rules    *rule.Table
}

// A plan is what checking a module has found out.
type plan struct {
	tiles []*tile // by value id
	// proofs has, by op id, what Check proved of an op, unless that is only that it is local, and
	// for each sdy reduction, what it completes.
	proofs []*rule.Proof
	// signatures has the local type of each function.
	signatures map[ir.Op]*ir.FuncType
	// confined has the ops with effects that only the device of a maximal mesh runs.
	confined map[ir.Op]*tile
	manuals  []sdy.ManualComputationOp
	// meshes has the first mesh that each function spreads a value on.
	meshes []meshUse
}

type meshUse struct {
	op   ir.Op
	ref  sdy.MeshRef
	mesh *sdy.Mesh
}

func (l *localizer) localType(_ ir.Type, v ir.Value) ([]ir.Type, error) {
	if t := l.tiles[v.ID()]; t.split {
		return t.localType[:], nil
	}
	return nil, nil
}

// operand returns the tile of operand i, as it was before any conversion.
func (l *localizer) operand(rw *convert.Rewriter, op ir.Op, i int) *tile {
	return l.tiles[rw.OriginalOperand(op, i).ID()]
}

func (l *localizer) result(op ir.Op, i int) *tile { return l.tiles[op.Result(i).ID()] }

// device builds code on the mesh of a tile that has one.
func (l *localizer) device(rw *convert.Rewriter, t *tile) local.Device {
	return l.grid.Device(rw.Builder, t.Sharding().MeshRef(), t.Mesh())
}

// noteIndexing adds op to l.indexing, unless it is in a manual computation, which is per-device code as written.
func (l *localizer) noteIndexing(op ir.Op) {
	for outer := op.Parent(); outer.Valid(); outer = outer.Parent() {
		if outer.Name() == (sdy.ManualComputationOp{}).OpName() {
			return
		}
	}
	l.indexing = append(l.indexing, op)
}

// on returns a pattern that cannot decline.
func on[V ir.View](name string, localize func(rw *convert.Rewriter, op V)) convert.Pattern {
	return convert.On(name, func(rw *convert.Rewriter, op V) error {
		localize(rw, op)
		return nil
	})
}

// supersede makes the users of v use by, which one op computes from v.
func supersede(v, by ir.Value) {
	v.ReplaceUsesIf(by, func(use ir.Use) bool { return use.Op != by.Def() })
}

func isEntry(f fn.FuncOp) bool { return f.Public() || f.SymbolName() == "main" }

// proof returns what Check proved of op.
func (l *localizer) proof(op ir.Op) rule.Proof {
	if id := op.ID(); id < len(l.proofs) && l.proofs[id] != nil {
		return *l.proofs[id]
	}
	return rule.Proof{}
}
