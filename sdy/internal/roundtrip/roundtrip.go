// Package roundtrip imports sdy from the spelling in which it survives a trip through
// XLA's HLO: strings named xla.sdy.* among the frontend attributes, and custom calls.
// PyTorch/XLA saves programs so, and JAX did until 0.6.
package roundtrip

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

const (
	prefix       = "xla.sdy."
	frontendAttr = "mhlo.frontend_attributes"
	// gspmdAttr repeats a sharding in XLA's notation, for readers that do not know sdy.
	gspmdAttr = "mhlo.sharding"
)

// Import converts the verified module m in place. It keeps other frontend attributes, and leaves
// what it does not know to the import of GSPMD. After an error, m is only partly converted.
func Import(ctx context.Context, m *ir.Module) error {
	im := &importer{ctx: ctx, parsed: map[ir.Attr]ir.Attr{}}
	// A manual computation takes a copy of its body, so all else comes first.
	var calls []ir.Op
	for op := range m.Op().Walk() {
		if err := im.op(op); err != nil {
			return locate(op, err)
		} else if op.Valid() && isManualCall(op) {
			calls = append(calls, op)
		}
	}
	if err := im.manualComputations(calls); err != nil || !im.changed {
		return err
	}
	return m.Verify()
}

type importer struct {
	ctx     context.Context
	parsed  map[ir.Attr]ir.Attr // by the string that spells each
	changed bool
}

func locate(op ir.Op, err error) error {
	if _, located := errors.AsType[*ir.Error](err); located {
		return err
	}
	return op.Errorf("%w", err)
}

// marker returns what follows the prefix in the name of an attribute, call target or function, or "".
// TensorFlow's copy of XLA says local_xla.
func marker(name string) string {
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(name, "local_"), prefix); ok {
		return rest
	}
	return ""
}

func target(op ir.Op) string {
	if name := ir.AttrOf[*ir.StringAttr](op, "call_target_name"); name != nil && op.Name() == "stablehlo.custom_call" {
		return name.Value()
	}
	return ""
}

// A dict is the attributes of an op, an argument or a result, from which markers are taken.
type dict struct {
	*importer
	c     *ir.Context
	attrs *ir.DictAttr
	err   error
}

func (im *importer) dict(c *ir.Context, attrs *ir.DictAttr) *dict {
	if attrs == nil {
		attrs = c.DictAttr(nil)
	}
	return &dict{importer: im, c: c, attrs: attrs}
}

// remove takes out a frontend attribute, or one that the import from HLO has put beside those.
func (d *dict) remove(name string) ir.Attr {
	frontend, _ := d.attrs.Get(frontendAttr).(*ir.DictAttr)
	a := frontend.Get(name)
	if a == nil {
		a, d.attrs = d.attrs.Get(name), d.attrs.With(name, nil)
	} else if frontend = frontend.With(name, nil); len(frontend.Entries()) > 0 {
		d.attrs = d.attrs.With(frontendAttr, frontend)
	} else {
		d.attrs = d.attrs.With(frontendAttr, nil)
	}
	d.changed = d.changed || a != nil
	return a
}

// take removes the named marker, and returns the attribute that it spells, or nil.
func (d *dict) take(name string) ir.Attr {
	a := d.remove(name)
	spelled, ok := a.(*ir.StringAttr)
	if !ok {
		return a
	} else if known := d.parsed[a]; known != nil {
		return known
	}
	text := spelled.Value()
	// Until 2025, XLA escaped the text as C does.
	if quote := strings.IndexByte(text, '"'); quote > 0 && text[quote-1] == '\\' {
		if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `\'`, `'`) + `"`); err == nil {
			text = plain
		}
	}
	parsed, err := d.c.ParseAttr(text)
	if located, ok := errors.AsType[*ir.Error](err); ok && d.err == nil {
		d.err = fmt.Errorf("%s, at column %d of its text: %s", name, located.Pos.Col, located.Message)
	}
	d.parsed[a] = parsed
	return parsed
}

// takeAs is take for a marker that must be a T.
func takeAs[T ir.Attr](d *dict, name, what string) T {
	a := d.take(name)
	t, ok := a.(T)
	if a != nil && !ok && d.err == nil {
		d.err = fmt.Errorf("%s must spell %s, not %.80s", name, what, a)
	}
	return t
}

// takeShardings returns nil if the marker is absent. Producers write one sharding with or without a list around it.
func (d *dict) takeShardings(name string) []*sdy.Sharding {
	switch a := d.take(name).(type) {
	case nil:
	case *sdy.Sharding:
		return []*sdy.Sharding{a}
	case *sdy.PerValue:
		return append([]*sdy.Sharding{}, a.Shardings()...)
	default:
		if d.err == nil {
			d.err = fmt.Errorf("%s must spell a #sdy.sharding or a #sdy.sharding_per_value, not %.80s", name, a)
		}
	}
	return nil
}

// takeSharding is for the marker on an argument, a result or an op, which makes the copy in XLA's notation needless.
func (d *dict) takeSharding() []*sdy.Sharding {
	d.remove(prefix + "has_unreduced_axes") // the sharding says so too
	shardings := d.takeShardings(prefix + "sharding")
	if shardings != nil {
		d.attrs = d.attrs.With(gspmdAttr, nil)
	}
	return shardings
}

func (im *importer) op(op ir.Op) error {
	if f, ok := ir.As[fn.FuncOp](op); ok {
		return im.function(f)
	} else if op.Is(ir.SymbolTable) {
		return im.module(op)
	} else if len(op.Attrs().Entries()) == 0 && marker(target(op)) == "" {
		return nil
	}
	d := im.dict(op.Context(), op.Attrs())
	shardings := d.takeSharding()
	if rule := takeAs[*sdy.OpShardingRule](d, prefix+"sharding_rule", "a #sdy.op_sharding_rule"); rule != nil {
		d.attrs = d.attrs.With(sdy.ShardingRuleAttr, rule)
	}
	var replaced bool
	switch name := target(op); {
	case d.err != nil:
		return d.err
	case name == "Sharding" && shardings != nil:
		replaced, d.err = true, d.constraint(op, shardings)
	case marker(name) == "FuncResultSharding":
		replaced, d.err = true, d.resultSharding(op, shardings)
	case marker(name) == "ShardingGroup":
		replaced, d.err = true, d.identity(op, "sdy.sharding_group", "group_id", "sharding_group_id")
	case marker(name) == "PropagationBarrier":
		replaced, d.err = true, d.identity(op, "sdy.propagation_barrier", "allowed_direction", "allowed_direction")
	case shardings != nil:
		d.attrs = d.attrs.With(sdy.ShardingAttr, sdy.NewPerValue(d.c, shardings))
	}
	if !replaced {
		op.SetAttrs(d.attrs)
	}
	return d.err
}

func (im *importer) module(op ir.Op) error {
	d := im.dict(op.Context(), op.Attrs())
	d.remove(prefix + "use_tuple_args")
	meshes, args, results := takeAs[*ir.DictAttr](d, prefix+"meshes", "a dictionary of meshes"),
		d.takeShardings(prefix+"tuple_args_shardings"), d.takeShardings(prefix+"tuple_results_shardings")
	if op.SetAttrs(d.attrs); d.err != nil {
		return d.err
	}
	b := ir.NewBuilder(ir.AtStart(op.Region(0).Entry()), op.Loc())
	for _, entry := range meshes.Entries() {
		mesh, ok := entry.Value.(*sdy.Mesh)
		switch other := op.LookupSymbol(entry.Name); {
		case !ok:
			return fmt.Errorf("%smeshes gives %q as %.80s, which is no #sdy.mesh", prefix, entry.Name, entry.Value)
		case !other.Valid():
			sdy.DefineMesh(b, entry.Name, mesh)
		case sdy.LookupMesh(op, sdy.MeshRef{Name: entry.Name}) != mesh:
			return op.Errorf("%smeshes defines @%s, which the module defines otherwise; remove one", prefix, entry.Name).NoteAt(other, "it is defined here")
		}
	}
	if args == nil && results == nil {
		return b.Err()
	}
	// These stand for the shardings of @main where HLO puts its arguments, or its results, in one tuple.
	main, ok := ir.As[fn.FuncOp](op.LookupSymbol("main"))
	if !ok || args != nil && len(args) != len(main.Type().Inputs()) || results != nil && len(results) != len(main.Type().Results()) {
		return errors.New("its " + prefix + "tuple_*_shardings need a @main with one argument or result for each; export it without tuples")
	}
	for result, shardings := range map[bool][]*sdy.Sharding{false: args, true: results} {
		dicts := paramAttrs(main, result)
		for i, s := range shardings {
			dicts[i] = withSharding(d.c, dicts[i], s)
		}
		setParamAttrs(main, result, dicts)
	}
	return b.Err()
}

func withSharding(c *ir.Context, attrs *ir.DictAttr, s *sdy.Sharding) *ir.DictAttr {
	return c.DictAttr(append(slices.Clone(attrs.Entries()), ir.NamedAttr{Name: gspmdAttr}, ir.NamedAttr{Name: sdy.ShardingAttr, Value: s}))
}

// paramAttrs lists the attributes of the arguments of f, or of its results.
func paramAttrs(f fn.FuncOp, results bool) []*ir.DictAttr {
	n, at := len(f.Type().Inputs()), f.ArgAttrs
	if results {
		n, at = len(f.Type().Results()), f.ResultAttrs
	}
	dicts := make([]*ir.DictAttr, n)
	for i := range dicts {
		dicts[i] = at(i)
	}
	return dicts
}

func setParamAttrs(f fn.FuncOp, results bool, dicts []*ir.DictAttr) {
	if results {
		f.SetResultAttrs(dicts)
	} else {
		f.SetArgAttrs(dicts)
	}
}

func (im *importer) function(f fn.FuncOp) error {
	for _, results := range []bool{false, true} {
		dicts, changed := paramAttrs(f, results), false
		for i, attrs := range dicts {
			d := im.dict(f.Context(), attrs)
			if shardings := d.takeSharding(); d.err != nil {
				return d.err
			} else if len(shardings) == 1 {
				d.attrs = withSharding(d.c, d.attrs, shardings[0])
			} else if shardings != nil {
				return fmt.Errorf("%ssharding gives %d shardings to one argument or result", prefix, len(shardings))
			}
			dicts[i], changed = d.attrs, changed || len(attrs.Entries()) > 0 && d.attrs != attrs
		}
		if changed {
			setParamAttrs(f, results, dicts)
		}
	}
	return im.resultShardings(f)
}
