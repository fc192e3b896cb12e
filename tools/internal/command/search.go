package command

import (
	"errors"
	"flag"
	"io"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/form"
	"github.com/shardwright/shardwright/tools/internal/report"
)

type searchFlags struct {
	planFlags
	search spmd.SearchOptions
	output string
	report string
	json   bool
	form   form.Form
	print  ir.PrintOptions
}

func searchCommand() *cobra.Command {
	var flags searchFlags
	cmd := &cobra.Command{
		Use:   "search FILE|- (--mesh MESH | --devices N) --machine MACHINE [-o OUT]",
		Short: "Find the mesh and the shardings that make a step fastest",
		Long: `Find the shardings of a program's arguments and results that minimize the estimated time of a
step on a machine, within its memory. The program needs no annotation. The closed shardings
that it has, and those of --shard, stay. A donated argument and its result get one sharding.

OUT is the global program with a mesh, a signature and the constraints that pin the plan.
XLA takes it as it stands, and partition with the same flags gives the plan that was priced.`,
		Example: `  shardwright search model.mlir --devices 256 --machine tpu-v5e -o sharded.mlir
  shardwright search model.mlir --mesh data=4,model=4 --machine h100 --device-memory 60GiB
  shardwright search model.mlir --ignore-shardings --devices 16 --machine cluster.json --json`,
		Args: oneArgWith("file, or - for standard input", "machine"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.StringVarP(&flags.output, "output", "o", "", "write the annotated program to `FILE`")
	set.Int64Var(&flags.search.NumDevices, "devices", 0, "choose a mesh of `N` devices too")
	set.BoolVar(&flags.search.IgnoreShardings, "ignore-shardings", false, "drop the program's mesh and shardings, and only compare with them")
	set.StringVar(&flags.search.Tie, "tie", "", "give results the shardings of arguments that are not donated, `BY` name or position")
	set.IntVar(&flags.search.Alternatives, "alternatives", 0, "list up to `N` layouts that need less memory")
	set.StringVar(&flags.search.Func, "func", "", "the `NAME` of the entry point (default main, or the only one)")
	set.StringVar(&flags.report, "report", "", "also write the text to `FILE`")
	set.BoolVar(&flags.json, "json", false, "print JSON instead of text")
	set.BoolVar(&flags.print.Locations, "mlir-print-debuginfo", true, "print source locations, which hold JAX's names")
	var forms flag.FlagSet
	flags.form.Flags(&forms)
	addGoFlags(cmd, &forms)
	flags.register(cmd)
	return cmd
}

func (f *searchFlags) run(cmd *cobra.Command, file string) error {
	stdout := cmd.OutOrStdout()
	if f.json && f.output == "-" {
		return usageError(cmd, errors.New("--json and the program cannot share standard output"))
	} else if f.report == "-" || f.report != "" && cli.SameFile(f.report, f.output) {
		return usageError(cmd, errors.New("--report needs a file of its own"))
	} else if err := spares(cmd, file, "report", f.report); err != nil {
		return err
	} else if cmd.Flags().Changed("devices") && f.search.NumDevices < 1 {
		return usageError(cmd, errors.New("--devices must be 1 or more"))
	} else if err := f.form.Settle(f.output, stdout); err != nil {
		return usageError(cmd, err)
	} else if err := f.readMachine(cmd); err != nil {
		return err
	}
	a, err := loadStatic(cmd, file)
	if err == nil {
		err = f.form.Accepts(a)
	}
	if err != nil {
		return err
	}
	opts := f.search
	opts.Options, opts.Shards, opts.Func = f.opts, f.shards, strings.TrimPrefix(opts.Func, "@")
	if opts.Mesh, err = parseMesh(a.Module.Context(), strings.TrimSpace(f.mesh)); err != nil {
		return flagError("mesh", f.mesh, err)
	}
	var stage atomic.Pointer[string]
	opts.Progress = func(text string) { stage.Store(&text) }
	opts.Progress("reading the program")
	stop := keepLine(cmd.ErrOrStderr(), func() string { return *stage.Load() })
	result, err := spmd.Search(cmd.Context(), a.Module, opts)
	if stop(); err != nil {
		return err
	}
	if f.output != "" {
		if f.form.Export() {
			err = form.Reshard(a)
		}
		if err == nil {
			err = cli.Write(f.output, stdout, func(w io.Writer) error { return f.form.Write(w, a, f.print) })
		}
		if err != nil {
			return err
		}
	}
	if f.report != "" {
		if err := cli.Write(f.report, stdout, func(w io.Writer) error { return report.Search(w, result) }); err != nil {
			return err
		}
	}
	if f.json {
		return writeJSON(stdout, result)
	} else if f.output == "-" {
		stdout = cmd.ErrOrStderr()
	}
	return report.Search(stdout, result)
}
