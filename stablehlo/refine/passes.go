package refine

import (
	"context"
	"errors"
	"flag"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
)

// Passes returns the steps of [Static] as StableHLO names them.
func Passes() []pass.Pass {
	return []pass.Pass{{
		Name: "stablehlo-refine-arguments", Summary: "Give the arguments of @main, or of the only function, more specific types",
		Options: func(fs *flag.FlagSet) pass.Func {
			types := fs.String("types", "", "the new `TYPES`, one for each argument, separated by commas")
			return func(_ context.Context, root ir.Op) error { return refineArguments(root, *types) }
		},
	}, {
		Name: "stablehlo-refine-shapes", Summary: "Carry static shapes from the arguments through the program, and fold the arithmetic on them",
		Run: func(ctx context.Context, root ir.Op) error { return Shapes(ctx, root.Module()) },
	}, {
		Name: "stablehlo-canonicalize-dynamism", Summary: "Replace dynamic ops whose shape operands are constants by their static forms",
		Anchor: fn.FuncOp{}.OpName(), Run: canonicalizeDynamism,
	}, {
		Name: "stablehlo-check-shape-assertions", Summary: "Remove each shape_assertion that holds, and fail at one that does not",
		Anchor: fn.FuncOp{}.OpName(),
		Options: func(fs *flag.FlagSet) pass.Func {
			enabled := fs.Bool("enable-shape-assertions", true, "check them; otherwise only remove them")
			return func(_ context.Context, root ir.Op) error { return checkAssertions(root, *enabled) }
		},
	}}
}

func refineArguments(root ir.Op, list string) error {
	main, ok := ir.As[fn.FuncOp](root.LookupSymbol("main"))
	if !ok {
		count := 0
		for main = range fn.Funcs(root.Module()) {
			count++
		}
		if count != 1 {
			return root.Errorf("it has %d functions, so the one to refine must be called @main", count)
		}
	}
	types, err := root.Context().ParseType("tuple<" + list + ">")
	if located, ok := errors.AsType[*ir.Error](err); ok {
		return main.Errorf("the option types must list types, as in types='tensor<4x8xf32>,tensor<f32>': %s", located.Message)
	}
	return Arguments(main, types.(*ir.TupleType).Elems())
}

func canonicalizeDynamism(_ context.Context, root ir.Op) error {
	for op := range root.Walk() {
		made, err := staticForm(op)
		if err != nil {
			return err
		} else if made.Valid() {
			op.ReplaceWith(made.Results()...)
		}
	}
	sweep(root.Region(0))
	return nil
}

func checkAssertions(root ir.Op, enabled bool) error {
	for op := range root.Walk() {
		if targetOf(op) != assertionTarget {
			continue
		} else if !enabled && !op.Used() {
			op.Erase()
		} else if err := checkAssertion(op); err != nil {
			return err
		}
	}
	return nil
}
