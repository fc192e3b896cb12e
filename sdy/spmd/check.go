package spmd

import (
	"context"
	"errors"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/compare"
	"github.com/shardwright/shardwright/sdy/internal/explain"
)

type (
	// CheckOptions configure [Check]: the function (Func), its arguments (Seed, Args,
	// Ranges, Rounds), the Tolerance, the Replicas, the embedder's Rules, the interpreter (Run) and Progress.
	CheckOptions = compare.Options
	// A Range is a closed interval, from Low to High.
	Range = compare.Range
	// A Tolerance accepts a float if |got - want| <= Absolute + Relative * |want|.
	Tolerance = compare.Tolerance
	// A CheckReport says how much [Check] has shown, and what it left Untested, Unreached or StoodIn for.
	CheckReport = compare.Report
	// A ResultReport describes the comparison of one result.
	ResultReport = compare.ResultReport
	// A Mismatch is the first difference in a result or an effect, with the Args that show it.
	Mismatch = compare.Mismatch
	// An Inconclusive says that the programs agreed, but that a fault might not have shown.
	Inconclusive = compare.Inconclusive
)

// Check runs each entry point of a global program on one simulated device and its
// per-device form on all, and compares every device's tile of every result, and
// every effect. The shardings on the per-device function say where the tiles lie,
// and must keep the global function's closed ones.
//
// It returns no error if the programs are equal. A difference is an *ir.Error that
// wraps a *[Mismatch]. If they agree, but a fault in some collective would not have
// shown, the error wraps an *[Inconclusive] and comes with the report.
//
// It changes neither module, but works on copies with wider floats, which writes to their Contexts.
func Check(ctx context.Context, global, local *ir.Module, opts CheckOptions) (report *CheckReport, err error) {
	if global == nil || local == nil {
		return nil, &ir.Error{Message: "a check needs a global and a per-device module"}
	}
	err = guarded("check", global, func() (err error) {
		report, err = compare.Check(ctx, global, local, opts)
		return err
	})
	if m, differs := errors.AsType[*Mismatch](err); differs && m.First.Valid() {
		from := explain.PlaceOf(m.First.Module(), m.First.Loc()).Source
		if from != "" {
			from = ", from " + from
		}
		located, _ := errors.AsType[*ir.Error](err)
		located.NoteAt(m.First, "the first op whose tiles differ is this %s%s", m.First.Name(), from)
	}
	return report, err
}

// SampleArgs draws global arguments for f: floats from -1..1, or less in a large matrix,
// and integers from 0..7. They depend only on their types, so a global function and its
// per-device form get the same. It reads the options Seed, Args, Ranges and Run.MaxMemory.
func SampleArgs(f fn.FuncOp, opts CheckOptions) (args []*tensor.Tensor, err error) {
	defer ir.Recover(&err, "check", &f.Op)
	return compare.SampleArgs(f, opts)
}
