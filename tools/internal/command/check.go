package command

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/report"
)

type checkFlags struct {
	inputFlags
	plan      planFlags
	local     string
	rounds    int
	replicas  int64
	tolerance spmd.Tolerance
	saveDir   string
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE|- [ARG.npy ...]",
		Short: "Check that a per-device program computes what the global one does",
		Long: `Run the global program in FILE on one simulated device and its per-device form on
all, and compare every device's tile of every result, and every effect, of each
entry point. Without --local, FILE is partitioned first.

Arguments come from the files, in order, and the rest are drawn from the seed,
with junk in the padding, and indices in range, on shard borders and out of range.
Floats are computed in wider types than written, so that rounding is no difference.

The verdict is "equal" (exit status 0), a difference (1), or "inconclusive" (1) if
a fault in some collective would not have shown for any arguments that were tried.`,
		Example: `  shardwright check model.mlir
  shardwright check model.mlir --local local.mlir x.npy w.npy
  shardwright check model.mlir --range arg2=0..1 --rtol 1e-3 --atol 1e-6`,
		Args: needsFile,
		RunE: func(cmd *cobra.Command, args []string) error { return withRemedy(flags.run(cmd, args[0], args[1:])) },
	}
	flags.register(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.local, "local", "", "compare with the per-device program in `FILE` instead of partitioning")
	set.IntVar(&flags.rounds, "rounds", 0, "try `N` sets of arguments (default 2 to 8, or fewer for a large program)")
	set.Int64Var(&flags.replicas, "replica-count", 0, "run the devices as `N` replicas (default mhlo.num_replicas, or 1)")
	set.Float64Var(&flags.tolerance.Relative, "rtol", 0, "accept floats with |got - want| <= atol + rtol * |want|, and compute in the written types")
	set.Float64Var(&flags.tolerance.Absolute, "atol", 0, "see --rtol; if only one of the two is given, the other is 0")
	set.StringVar(&flags.saveDir, "save-args", "", "on a difference, write the arguments that show it to `DIR` as argN.npy")
	flags.plan.register(cmd)
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, file string, argFiles []string) error {
	switch {
	case !(f.tolerance.Relative >= 0 && f.tolerance.Absolute >= 0) || f.rounds < 0 || f.replicas < 0:
		return usageError(cmd, errors.New("--rtol, --atol, --rounds and --replica-count cannot be negative"))
	case file == "-" && f.local == "-":
		return usageError(cmd, errors.New("only one of the two programs can come from standard input"))
	}
	global, local, err := f.programs(cmd, file)
	if err != nil {
		return err
	}
	opts := f.options()
	if len(argFiles) > 0 {
		entry, err := interp.Entry(global, opts.Func)
		if err != nil {
			return err
		}
		if opts.Args, err = f.loadArgs(entry, argFiles); err != nil {
			return err
		}
	}
	if opts.Rounds, opts.Replicas = f.rounds, f.replicas; cmd.Flags().Changed("rtol") || cmd.Flags().Changed("atol") {
		opts.Tolerance = &f.tolerance
	}
	stop := showProgress(cmd.ErrOrStderr(), &opts)
	result, err := spmd.Check(cmd.Context(), global, local, opts)
	stop()
	if mismatch, ok := errors.AsType[*spmd.Mismatch](err); ok && f.saveDir != "" {
		return errors.Join(err, saveAll(cmd, f.saveDir, "arg", mismatch.Args))
	} else if doubt, ok := errors.AsType[*spmd.Inconclusive](err); ok {
		return withWaysOut(err, doubt)
	} else if err != nil {
		return err
	}
	for _, r := range slices.Insert(result.Others, 0, result) {
		if len(result.Others) > 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "@%s\n", r.Func)
		}
		if err := printReport(cmd, r); err != nil {
			return err
		}
	}
	return nil
}

func (f *checkFlags) programs(cmd *cobra.Command, file string) (global, local *ir.Module, err error) {
	if global, err = f.plan.load(cmd, file); err != nil {
		return nil, nil, err
	}
	if f.local != "" {
		stored, err := loadArtifact(cmd, f.local)
		if err != nil {
			return nil, nil, err
		}
		return global, stored.Module, nil
	}
	local, f.plan.opts.Devices.Replicas = global.Clone(), f.replicas
	return global, local, f.plan.partition(cmd, local)
}

func printReport(cmd *cobra.Command, result *spmd.CheckReport) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for i, r := range result.Results {
		fmt.Fprintf(table, "result%d\t%s\t%d%% finite\tlargest difference %.2g\n", i, r.Type, int(100*r.Finite), r.MaxError)
	}
	if result.Effects > 0 {
		fmt.Fprintf(table, "%s compared\n", report.Counted(int64(result.Effects), "effect"))
	}
	fmt.Fprintf(table, "equal on %s, for %s of arguments\n", report.Counted(result.Devices, "device"), report.Counted(int64(result.Rounds), "set"))
	if len(result.StoodIn) > 0 {
		fmt.Fprintf(table, "stood in for: %s\n", strings.Join(result.StoodIn, ", "))
	}
	var untested, unreached []string
	for _, op := range result.Untested {
		untested = append(untested, fmt.Sprintf("%s at %v", op.Name(), op.Module().Position(op.Loc())))
	}
	for _, r := range result.Unreached {
		op, part := r.Parent(), fmt.Sprint("branch ", r.Index())
		if op.Name() == "stablehlo.while" {
			part = "the body"
		}
		unreached = append(unreached, fmt.Sprintf("%s of %s at %v", part, op.Name(), op.Module().Position(op.Loc())))
	}
	printList(table, "untested", untested)
	printList(table, "not reached", unreached)
	err := table.Flush()
	for i, r := range result.Results {
		if r.Weak() {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: warning: only %d%% of result%d is finite, so its agreeing proves little; "+
				"give arguments as .npy files, or ranges as in --range arg0=0..1\n", name, int(100*r.Finite), i)
		}
	}
	return err
}

// maxListed bounds each list of ops in a verdict.
const maxListed = 10

func printList(w io.Writer, heading string, entries []string) {
	entries = slices.Compact(entries)
	for _, entry := range entries[:min(len(entries), maxListed)] {
		fmt.Fprintf(w, "%s: %s\n", heading, entry)
	}
	if len(entries) > maxListed {
		fmt.Fprintf(w, "%s: %d more\n", heading, len(entries)-maxListed)
	}
}

// withWaysOut adds the other untested collectives, and the remedy, to an inconclusive verdict.
func withWaysOut(err error, doubt *spmd.Inconclusive) error {
	located := cli.Diagnostics(err)[0]
	for i, op := range doubt.Collectives {
		if i > 0 && i < maxListed {
			located.NoteAt(op, "this %s is untested too", op.Name())
		}
	}
	located.Notes = append(located.Notes, ir.Note{
		Message: "give arguments like the real ones, as .npy files or as ranges such as --range arg0=0..1, or return a value from nearer the cause",
	})
	return located
}
