package artifact

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/jaxexport"
	"github.com/shardwright/shardwright/stablehlo/refine"
)

// polymorphicAttr marks a module that computes its own shapes.
const polymorphicAttr = "jax.uses_shape_polymorphism"

// A SymbolsError lists the symbolic dimensions of an export that were given no size.
type SymbolsError struct{ Missing []string }

// Error implements error.
func (e *SymbolsError) Error() string {
	return "the export has symbolic dimensions without a size: " + strings.Join(e.Missing, ", ")
}

// Refine gives each symbolic dimension of an export a size, checks the export's assertions
// on them, and makes its shapes static. A program that only calls such an export needs no
// sizes. Symbols without a size give a [*SymbolsError]. In any export, @main becomes the only
// entry point; any other program is left as it is.
func (a *Artifact) Refine(ctx context.Context, sizes map[string]int64) error {
	m, symbols := a.Module, []string(nil)
	if a.Export != nil {
		symbols = a.Export.Symbols()
		onlyMain(m)
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if len(symbols) == 0 {
			return m.Errorf(ir.Loc{}, "%s is given a size, but this is no JAX export with symbolic dimensions", name)
		} else if !slices.Contains(symbols, name) {
			return m.Errorf(ir.Loc{}, "the export has no symbolic dimension %q; it has %s", name, strings.Join(symbols, ", "))
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(symbols), func(name string) bool { _, ok := sizes[name]; return ok }); len(missing) > 0 {
		return m.Errorf(ir.Loc{}, "%w", &SymbolsError{missing})
	} else if len(symbols) > 0 {
		if err := a.refineArguments(sizes); err != nil {
			return err
		}
	} else if !prop.Value[bool](m.Op().Attr(polymorphicAttr)) || hasDynamicArgument(m) {
		return nil
	}
	onlyMain(m)
	if err := refine.Static(ctx, m); err != nil {
		return err
	}
	m.Op().SetAttr(polymorphicAttr, m.Context().BoolAttr(false))
	return nil
}

// onlyMain makes private the reducers and comparators that JAX leaves public. It also takes from the
// function that holds the body of @main its copy of the shardings, which would outlive a change of those.
func onlyMain(m *ir.Module) {
	main, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol("main"))
	if !ok {
		return
	}
	for f := range fn.Funcs(m) {
		if f != main {
			f.SetPrivate()
		}
	}
	if body, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol("_wrapped_jax_export_main")); ok {
		body.SetArgAttrs(notIn(body.ArgAttrs, len(body.Type().Inputs()), main.ArgAttrs, len(main.Type().Inputs())))
		body.SetResultAttrs(notIn(body.ResultAttrs, len(body.Type().Results()), main.ResultAttrs, len(main.Type().Results())))
	}
}

// notIn lists n dictionaries, with nil for each that equals the one as far from the end of another list.
func notIn(list func(int) *ir.DictAttr, n int, other func(int) *ir.DictAttr, others int) []*ir.DictAttr {
	dicts := make([]*ir.DictAttr, n)
	for i := range dicts {
		if k := i + others - n; k < 0 || list(i) != other(k) {
			dicts[i] = list(i)
		}
	}
	return dicts
}

func hasDynamicArgument(m *ir.Module) bool {
	main, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol("main"))
	return !ok || slices.ContainsFunc(main.Type().Inputs(), func(t ir.Type) bool {
		tensor, ok := t.(*ir.TensorType)
		return ok && !tensor.Static()
	})
}

// refineArguments writes the sizes into the export's shapes, and into the types of @main's arguments.
func (a *Artifact) refineArguments(symbols map[string]int64) error {
	main, ports, err := a.Ports()
	if err != nil {
		return err
	}
	for _, values := range [][]jaxexport.Value{a.Export.Args, a.Export.Results} {
		for i := range values {
			sizes, err := values[i].Sizes(symbols)
			if err != nil {
				return a.Module.Errorf(ir.Loc{}, "%w", err)
			}
			values[i].Shape = make([]string, len(sizes))
			for d, size := range sizes {
				values[i].Shape[d] = strconv.FormatInt(size, 10)
			}
		}
	}
	types := slices.Clone(main.Type().Inputs())
	for _, p := range ports {
		if t := p.tensorIn(main); !p.Result && t != nil {
			sizes, _ := p.Sizes(nil) // they are numbers now
			if types[p.Index], err = main.Context().CheckedTensorType(append(sizes, t.Shape()[len(sizes):]...), t.Elem(), nil, true); err != nil {
				return main.Errorf("%s: %w", p.Name, err)
			}
		}
	}
	return refine.Arguments(main, types)
}
