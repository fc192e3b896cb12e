package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

type runFlags struct {
	inputFlags
	outDir string
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FILE|- [ARG.npy ...]",
		Short: "Run a program in the interpreter",
		Long: `Run @main, or the only function, and print its results or write them as resultN.npy.

Arguments come from the files, in order, and the rest are drawn from the seed.
A per-device program runs on all its simulated devices, and takes and gives
global tensors. A failed check op is an error.`,
		Example: `  shardwright run model.mlir --seed 7
  shardwright run model.mlir x.npy w.npy -o results
  shardwright partition model.mlir | shardwright run - x.npy w.npy`,
		Args: needsFile,
		RunE: func(cmd *cobra.Command, args []string) error { return withRemedy(flags.run(cmd, args[0], args[1:])) },
	}
	flags.register(cmd)
	registerDims(cmd)
	cmd.Flags().StringVarP(&flags.outDir, "output", "o", "", "write resultN.npy to `DIR` instead of printing")
	return cmd
}

func needsFile(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError(cmd, errors.New("expected a file, or - for standard input"))
	}
	return nil
}

func (f *runFlags) run(cmd *cobra.Command, file string, argFiles []string) error {
	m, err := load(cmd, file)
	if err != nil {
		return err
	}
	if err := hlosharding.Import(cmd.Context(), m); err != nil {
		return err
	}
	opts := f.options()
	entry, err := interp.Entry(m, opts.Func)
	if err != nil {
		return err
	}
	if opts.Args, err = f.loadArgs(entry, argFiles); err != nil {
		return err
	}
	args, err := spmd.SampleArgs(entry, opts)
	if err != nil {
		return err
	}
	noteDrawn(cmd, opts.Args, args)
	stop := showProgress(cmd.ErrOrStderr(), &opts)
	results, err := sdyinterp.Run(cmd.Context(), entry, args, opts.Run)
	if stop(); err != nil {
		return err
	}
	if f.outDir != "" {
		return saveAll(cmd, f.outDir, "result", results)
	}
	for i, t := range results {
		text := "token"
		if t != nil {
			text = t.String()
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "result%d: %s\n", i, text); err != nil {
			return err
		}
	}
	return nil
}

// noteDrawn warns if files gave some arguments but not all, as a forgotten file would otherwise go unnoticed.
func noteDrawn(cmd *cobra.Command, given, all []*tensor.Tensor) {
	files := 0
	for i, t := range all {
		if given[i] != nil {
			files++
		} else if t != nil && files > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: warning: the arguments from arg%d on have no file, and are drawn at random\n", name, i)
			return
		}
	}
}

// saveAll writes each tensor, tokens aside, to DIR/PREFIXn.npy.
func saveAll(cmd *cobra.Command, dir, prefix string, tensors []*tensor.Tensor) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, t := range tensors {
		if t == nil {
			continue
		}
		if err := saveNPY(cmd, filepath.Join(dir, fmt.Sprint(prefix, i, ".npy")), t); err != nil {
			return err
		}
	}
	return nil
}
