package hlosharding

import (
	"context"
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/roundtrip"
)

// ImportPass returns --sdy-import-mhlo-shardings, which runs [Import].
func ImportPass() pass.Pass {
	return pass.Pass{
		Name:    "sdy-import-mhlo-shardings",
		Summary: "Turn GSPMD's mhlo.sharding annotations into sdy on one inferred mesh, and xla.sdy.* markers into the sdy that they spell",
		Run:     func(ctx context.Context, root ir.Op) error { return Import(ctx, root.Module()) },
	}
}

// Import turns the GSPMD annotations of a verified module into sdy on one mesh:
// mhlo.sharding attributes into shardings, calls of @Sharding into constraints,
// and what lies between @SPMDFullToShardShape and @SPMDShardToFullShape into
// manual computations. Shardings that are spelled xla.sdy.* keep their meshes.
// It leaves a module without annotations as it is. After
// an error, m is only partly converted.
func Import(ctx context.Context, m *ir.Module) (err error) {
	at := m.Op()
	defer ir.Recover(&err, "sdy-import-mhlo-shardings", &at)
	if !HasAnnotations(m) {
		return nil
	} else if err := roundtrip.Import(ctx, m); err != nil {
		return err
	}
	return importModule(ctx, m.Op(), &at)
}

type importer struct {
	ctx       context.Context
	module    ir.Op
	at        *ir.Op // the op in hand, for the report of a panic
	parsed    map[ir.Attr]*Sharding
	annotated []annotatedOp // in order of appearance
	mesh      *sdy.Mesh
	meshNames map[*sdy.Mesh]string
	converted map[shardingKey]converted
	functions map[ir.Op]*function
}

// A function is what the importer knows of one that it has reached.
type function struct {
	scopes    [][]sdy.Axis // the manual axes under which it has been called
	annotated bool
}

func importModule(ctx context.Context, module ir.Op, at *ir.Op) error {
	var symbols []ir.Op
	for op := range module.Region(0).Entry().Ops() {
		if op.Name() == module.Name() {
			if err := importModule(ctx, op, at); err != nil {
				return err
			}
		} else if _, ok := ir.As[fn.FuncOp](op); ok {
			symbols = append(symbols, op)
		}
	}
	im := &importer{
		ctx: ctx, module: module, at: at, parsed: map[ir.Attr]*Sharding{}, meshNames: map[*sdy.Mesh]string{},
		converted: map[shardingKey]converted{}, functions: map[ir.Op]*function{},
	}
	if err := im.survey(module); err != nil || len(im.annotated) == 0 {
		return err
	}
	if err := im.chooseMesh(); err != nil {
		return err
	}
	// A function takes its manual axes from its callers, so those that have none go first.
	called := map[ir.Op]bool{}
	for op := range module.Walk() {
		for _, f := range callees(op) {
			called[f] = true
		}
	}
	for _, f := range slices.Concat(slices.DeleteFunc(slices.Clone(symbols), func(f ir.Op) bool { return called[f] }), symbols) {
		if im.functions[f] == nil {
			if err := im.function(f, nil); err != nil {
				return err
			}
		}
	}
	for op := range module.Walk() {
		if op.Attr(shardingAttr) != nil {
			return op.Errorf("%s has no meaning here; put it on an argument, a result, or an op in a function", shardingAttr)
		}
	}
	return nil
}

// callees lists the functions that op's attributes name.
func callees(op ir.Op) []ir.Op {
	var functions []ir.Op
	for _, entry := range op.Props().Entries() {
		attrs := []ir.Attr{entry.Value}
		if list, ok := entry.Value.(*ir.ArrayAttr); ok {
			attrs = list.Elems()
		}
		for _, attr := range attrs {
			if ref, ok := attr.(*ir.SymbolRefAttr); ok {
				if f, ok := ir.As[fn.FuncOp](op.LookupSymbol(ref.Name())); ok {
					functions = append(functions, f.Op)
				}
			}
		}
	}
	return functions
}

// function converts f, which runs with the axes of scope manual.
func (im *importer) function(f ir.Op, scope []sdy.Axis) error {
	state := im.functions[f]
	switch {
	case state == nil:
		state = &function{annotated: isAnnotated(f)}
		im.functions[f] = state
	case slices.ContainsFunc(state.scopes, func(s []sdy.Axis) bool { return slices.Equal(s, scope) }):
		return nil
	case state.annotated:
		return f.Errorf("@%s has shardings, and is called with the manual axes %s as well as %s; give each caller a copy",
			f.SymbolName(), sdy.FormatAxes(state.scopes[0]), sdy.FormatAxes(scope))
	}
	state.scopes = append(state.scopes, scope)
	if err := im.signature(fn.FuncOp{Op: f}, scope); err != nil {
		return err
	}
	return im.regions(f, scope)
}

func isAnnotated(f ir.Op) bool {
	for op := range f.Walk() {
		for dict := range dictionaries(op) {
			if dict.Get(shardingAttr) != nil {
				return true
			}
		}
	}
	return false
}

func (im *importer) regions(op ir.Op, scope []sdy.Axis) error {
	if manual, ok := ir.As[sdy.ManualComputationOp](op); ok {
		scope = im.mesh.Union(scope, manual.ManualAxes())
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			if err := im.block(block, scope); err != nil {
				return err
			}
		}
	}
	return nil
}

func (im *importer) block(block ir.Block, scope []sdy.Axis) error {
	if err := im.ctx.Err(); err != nil {
		return err
	}
	if err := im.outline(block, scope); err != nil {
		return err
	}
	for op := range block.Ops() {
		for _, f := range callees(op) {
			if err := im.function(f, scope); err != nil {
				return err
			}
		}
		if err := im.regions(op, scope); err != nil {
			return err
		}
		if err := im.op(op, scope); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) signature(f fn.FuncOp, scope []sdy.Axis) error {
	args, results := make([]*ir.DictAttr, len(f.Type().Inputs())), make([]*ir.DictAttr, len(f.Type().Results()))
	var err error
	for i, t := range f.Type().Inputs() {
		if args[i], err = im.param(f.ArgAttrs(i), t, scope); err != nil {
			return f.Errorf("argument %d: %w", i, err)
		}
		if f.Entry().Valid() {
			join(f.Entry().Arg(i), im.parsed[f.ArgAttrs(i).Get(shardingAttr)])
		}
	}
	for i, t := range f.Type().Results() {
		if results[i], err = im.param(f.ResultAttrs(i), t, scope); err != nil {
			return f.Errorf("result %d: %w", i, err)
		}
		for _, block := range f.Region(0).Blocks() {
			if ret, ok := ir.As[fn.ReturnOp](block.Last()); ok {
				join(ret.Operand(i), im.parsed[f.ResultAttrs(i).Get(shardingAttr)])
			}
		}
	}
	f.SetArgAttrs(args)
	f.SetResultAttrs(results)
	return nil
}

var errTwoShardings = errors.New("there is an sdy.sharding as well as an mhlo.sharding; keep one")

// param converts the attributes of an argument or result of type t.
func (im *importer) param(dict *ir.DictAttr, t ir.Type, scope []sdy.Axis) (*ir.DictAttr, error) {
	s := im.parsed[dict.Get(shardingAttr)]
	if s == nil {
		return dict, nil
	}
	if dict.Get(sdy.ShardingAttr) != nil {
		return nil, errTwoShardings
	}
	sharding, err := im.inScope(s, t, scope)
	if dict = dict.With(shardingAttr, nil); sharding != nil {
		dict = dict.With(sdy.ShardingAttr, sharding)
	}
	return dict, err
}

// join puts v in the sharding group that s names with shard_as, if any.
func join(v ir.Value, s *Sharding) {
	if s != nil && s.link != "" {
		b := ir.NewBuilder(ir.AfterDef(v), v.Loc())
		id := ir.NamedAttr{Name: "group_id", Value: b.Context().I64Attr(s.linkID)}
		b.Create(ir.OpState{Name: sdy.ShardingGroupOp{}.OpName(), Operands: []ir.Value{v}, Attrs: []ir.NamedAttr{id}})
	}
}

// op converts the annotation of an op that is not the border of a manual region.
func (im *importer) op(op ir.Op, scope []sdy.Axis) error {
	if *im.at = op; op.Attrs().Get(shardingAttr) == nil {
		return nil
	}
	if op.Attr(sdy.ShardingAttr) != nil {
		return op.Errorf("%v", errTwoShardings)
	}
	types := op.ResultTypes()
	if len(types) == 0 {
		types = []ir.Type{nil} // the sharding says where the op runs
	}
	shardings, leaves := make([]*sdy.Sharding, len(types)), make([]*Sharding, len(types))
	for i, t := range types {
		var err error
		if leaves[i], err = im.annotation(op, i); err != nil {
			return err
		}
		if shardings[i], err = im.inScope(leaves[i], t, scope); err != nil {
			return op.Errorf("%w", err)
		}
	}
	if target(op) == constraintTarget {
		return im.constraint(op, shardings[0], leaves[0])
	}
	op.SetAttr(shardingAttr, nil)
	if op.NumResults() > 0 {
		sdy.SetResultShardings(op, shardings)
	} else if shardings[0] != nil {
		op.SetAttr(sdy.ShardingAttr, sdy.NewPerValue(op.Context(), shardings))
	}
	for i, v := range op.Results() {
		join(v, leaves[i])
	}
	return nil
}

func (im *importer) constraint(op ir.Op, s *sdy.Sharding, written *Sharding) error {
	v := op.Operand(0)
	if v.Type() != op.Result(0).Type() {
		return op.Errorf("@%s cannot change the type %v", constraintTarget, v.Type())
	}
	s, err := withUnspecifiedDims(op, s)
	if err != nil {
		return err
	}
	if s != nil && !constrainsNothing(s, op) {
		b := ir.NewBuilder(ir.Before(op), op.Loc())
		if v = sdy.ShardingConstraint(b, v, s); b.Err() != nil {
			return b.Err()
		}
	}
	join(v, written)
	op.ReplaceWith(v)
	return nil
}

func constrainsNothing(s *sdy.Sharding, op ir.Op) bool {
	return s == sdy.Open(op.Context(), s.MeshRef(), s.Rank()) && !s.Mesh(op).IsMaximal()
}
