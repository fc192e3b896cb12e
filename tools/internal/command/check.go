package command

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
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
all, and compare every device's tile of every result. Without --local, FILE is
partitioned first.

Arguments come from the files, in order, and the rest are drawn from the seed,
with junk in the padding, and indices in range, on shard borders and out of range.
Integers must be equal, and floats within a tolerance that follows their type.
A difference gives exit status 1.`,
		Example: `  shardwright check model.mlir
  shardwright check model.mlir --local local.mlir x.npy w.npy
  shardwright check model.mlir --range arg2=0..1 --rtol 1e-3 --atol 1e-6`,
		Args: needsFile,
		RunE: func(cmd *cobra.Command, args []string) error { return withRemedy(flags.run(cmd, args[0], args[1:])) },
	}
	flags.register(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.local, "local", "", "compare with the per-device program in `FILE` instead of partitioning")
	set.IntVar(&flags.rounds, "rounds", 0, "try `N` sets of arguments (default 2 to 8, as the arguments need)")
	set.Int64Var(&flags.replicas, "replica-count", 0, "run the devices as `N` replicas (default mhlo.num_replicas, or 1)")
	set.Float64Var(&flags.tolerance.Relative, "rtol", 0, "accept floats with |got - want| <= atol + rtol * |want|, instead of by type")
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
	entry, err := f.entry(global)
	if err != nil {
		return err
	}
	opts, err := f.options(entry, argFiles)
	if err != nil {
		return err
	}
	if opts.Rounds, opts.Replicas = f.rounds, f.replicas; cmd.Flags().Changed("rtol") || cmd.Flags().Changed("atol") {
		opts.Tolerance = &f.tolerance
	}
	stop := showProgress(cmd.ErrOrStderr(), &opts.Run)
	result, err := spmd.Check(cmd.Context(), global, local, opts)
	stop()
	if mismatch, ok := errors.AsType[*spmd.Mismatch](err); ok && f.saveDir != "" {
		return errors.Join(err, saveAll(cmd, f.saveDir, "arg", mismatch.Args))
	} else if err != nil {
		return err
	}
	return printReport(cmd, result)
}

func (f *checkFlags) programs(cmd *cobra.Command, file string) (global, local *ir.Module, err error) {
	if global, err = f.plan.load(cmd, file); err != nil {
		return nil, nil, err
	}
	if f.local != "" {
		local, err = load(cmd, f.local)
		return global, local, err
	}
	local, f.plan.opts.Devices.Replicas = global.Clone(), f.replicas
	return global, local, f.plan.partition(cmd, local)
}

func printReport(cmd *cobra.Command, result *spmd.CheckReport) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for i, r := range result.Results {
		fmt.Fprintf(table, "result%d\t%s\t%d%% finite\tlargest difference %.2g\n", i, r.Type, int(100*r.Finite), r.MaxError)
	}
	fmt.Fprintf(table, "equal on %s, for %s of arguments\n", report.Counted(result.Devices, "device"), report.Counted(int64(result.Rounds), "set"))
	err := table.Flush()
	for i, r := range result.Results {
		if r.Weak() {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: warning: only %d%% of result%d is finite, so its agreeing proves little; "+
				"give arguments as .npy files, or ranges as in --range arg0=0..1\n", name, int(100*r.Finite), i)
		}
	}
	return err
}
