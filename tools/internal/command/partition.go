package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/form"
	"github.com/shardwright/shardwright/tools/internal/report"
)

type partitionFlags struct {
	planFlags
	output, emit, manifest, function string
	form                             form.Form
	print                            ir.PrintOptions
}

func partitionCommand() *cobra.Command {
	var flags partitionFlags
	cmd := &cobra.Command{
		Use:   "partition FILE|- [-o OUT]",
		Short: "Turn a sharded program into the program of one device",
		Long: `Partition a StableHLO program with sdy or GSPMD shardings, as JAX and go-xla save it:
text, MLIR bytecode, a portable artifact or a JAX export.
Shardings that are not written are inferred, and collectives are added where data must move.

The forms of --emit are:
  sdy    tiles, with the mesh and the signature's shardings to say where they lie
  xla    the global signature around one manual computation, which XLA runs as it stands
  plain  tiles in StableHLO alone; --manifest says where they lie

On a terminal, a summary goes to standard error.`,
		Example: `  shardwright partition model.mlir -o local.mlir
  shardwright partition model.mlir --mesh data=2,model=4 --shard 'arg0=data,_' --shard "*['w1']=_,model"
  shardwright partition model.mlir --emit=plain --manifest tiles.json -o local.mlir
  shardwright partition model.jaxexport --emit=xla -o partitioned.jaxexport`,
		Args: oneArgWith("file, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.StringVarP(&flags.output, "output", "o", "", "write the program to `FILE` instead of standard output")
	set.StringVar(&flags.emit, "emit", "sdy", "the `FORM` of the output: sdy, xla or plain")
	set.StringVar(&flags.manifest, "manifest", "", "write each argument's and result's shape and tiles to `FILE`, as JSON")
	set.StringVar(&flags.function, "func", "", "partition only the entry point `NAME`, and drop the others")
	set.BoolVar(&flags.print.Locations, "mlir-print-debuginfo", false, "print source locations")
	set.BoolVar(&flags.print.Generic, "mlir-print-op-generic", false, "print every op in the generic form")
	var forms flag.FlagSet
	flags.form.Flags(&forms)
	addGoFlags(cmd, &forms)
	flags.register(cmd)
	return cmd
}

func (f *partitionFlags) run(cmd *cobra.Command, file string) error {
	emit, ok := map[string]func(context.Context, *ir.Module) error{
		"sdy":   func(context.Context, *ir.Module) error { return nil },
		"xla":   spmd.EmitXLA,
		"plain": spmd.EmitPlain,
	}[f.emit]
	if !ok {
		return usageError(cmd, fmt.Errorf("--emit is sdy, xla or plain, not %q", f.emit))
	} else if f.manifest != "" && cli.SameFile(f.manifest, cmp.Or(f.output, "-")) {
		return usageError(cmd, errors.New("the program and the manifest need a file each"))
	} else if err := f.form.Settle(f.output, cmd.OutOrStdout()); err != nil {
		return usageError(cmd, err)
	} else if f.form.Export() && f.emit != "xla" {
		return usageError(cmd, errors.New("JAX calls an export with global arrays, so add --emit=xla"))
	} else if err := spares(cmd, file, "manifest", f.manifest); err != nil {
		return err
	}
	a, err := loadStatic(cmd, file)
	if err != nil {
		return err
	}
	m, err := a.Module, f.form.Accepts(a)
	if err == nil && f.function != "" {
		err = spmd.KeepEntry(cmd.Context(), m, strings.TrimPrefix(f.function, "@"))
	}
	if err != nil {
		return err
	}
	if err := f.annotate(cmd, m); err != nil {
		return err
	}
	if err := f.partition(cmd, m); err != nil {
		return err
	}
	var manifest *spmd.Manifest
	if f.manifest != "" {
		if manifest, err = spmd.NewManifest(m); err != nil {
			return err
		}
	}
	var summary string
	if isTerminal(cmd.ErrOrStderr()) {
		summary = report.Summary(cmd.Context(), m)
	}
	if err := emit(cmd.Context(), m); err != nil {
		return err
	}
	if f.form.Export() && (f.mesh != "" || len(f.shards) > 0) {
		if err := form.Reshard(a); err != nil {
			return err
		}
	}
	if err := f.write(cmd, file, a, manifest); err != nil {
		return err
	}
	fmt.Fprint(cmd.ErrOrStderr(), summary)
	return nil
}

// write replaces neither file until both are written, so that they always match.
func (f *partitionFlags) write(cmd *cobra.Command, input string, a *artifact.Artifact, manifest *spmd.Manifest) error {
	stdout := cmd.OutOrStdout()
	return cli.WriteFrom(input, cmd.InOrStdin(), f.output, stdout, func(program io.Writer) error {
		if manifest == nil {
			return f.form.Write(program, a, f.print)
		}
		return cli.Write(f.manifest, stdout, func(w io.Writer) error {
			return errors.Join(writeJSON(w, manifest), f.form.Write(program, a, f.print))
		})
	})
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
