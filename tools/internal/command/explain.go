package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/report"
)

type explainFlags struct {
	planFlags
	function, html string
	json, plan     bool
	top            uint
	budget         budgetFlag
}

func explainCommand() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain FILE|- [--json] [--html OUT]",
		Short: "Say what each collective costs, and which line and annotations cause it",
		Long: `Partition a program and list its collectives, the costliest first, each with the op, the
Python line and the annotations behind it. Totals by axis, memory per device and large
replicated tensors follow. The figures are for Shardwright's plan; XLA's may differ.

Python lines need input printed with as_text(debug_info=True).`,
		Example: `  shardwright explain model.mlir
  shardwright explain model.mlir --mesh data=4,model=2 --html report.html
  shardwright explain model.mlir --json --max-bytes 200MiB`,
		Args: oneArgWith("file, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.BoolVar(&flags.json, "json", false, "print JSON instead of text")
	set.BoolVar(&flags.plan, "plan", false, "print the strategy of each op and each copy of a value instead")
	set.StringVar(&flags.html, "html", "", "also write a self-contained page to `FILE`")
	set.UintVar(&flags.top, "top", 25, "list the `N` costliest collectives in the text, or all for 0")
	set.Var(&flags.budget, "max-bytes", "exit with 1 if a device receives more than this, as in 0, 4096 or 200MiB")
	set.StringVar(&flags.function, "func", "", "the `NAME` of the entry point (default main, or the only one)")
	flags.register(cmd)
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, file string) error {
	if f.json && f.html == "-" {
		return usageError(cmd, errors.New("--json and --html cannot share standard output"))
	}
	if err := spares(cmd, file, "html", f.html); err != nil {
		return err
	}
	m, err := f.load(cmd, file)
	if err != nil {
		return err
	}
	e, err := spmd.Explain(cmd.Context(), m, spmd.ExplainOptions{Options: f.opts, Func: strings.TrimPrefix(f.function, "@")})
	if err != nil {
		return err
	}
	warn(cmd, e.Warnings)
	stdout := cmd.OutOrStdout()
	if f.html != "" {
		if err := cli.Write(f.html, stdout, func(w io.Writer) error { return report.HTML(w, e, m.Source().Text) }); err != nil {
			return err
		}
	}
	if f.json {
		err = writeJSON(stdout, e)
	} else if f.plan {
		_, err = fmt.Fprint(stdout, e.Plan)
	} else if f.html != "-" {
		err = report.Text(stdout, e, int(min(f.top, uint(len(e.Collectives)))), widthOf(stdout))
	}
	if err == nil && e.Overflow != nil {
		return e.Overflow
	}
	if limit := float64(f.budget.sizeFlag); err == nil && cmd.Flags().Changed("max-bytes") && e.Totals.Bytes > limit {
		return fmt.Errorf("over budget: each device receives %s bytes (%s), and --max-bytes allows %.0f",
			strconv.FormatFloat(e.Totals.Bytes, 'f', -1, 64), cost.FormatBytes(e.Totals.Bytes), limit)
	}
	return err
}

// widthOf returns the columns to fill: those of a terminal, within what reads well, and else 80.
func widthOf(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return min(max(width, 40), 120)
		}
	}
	return 80
}

// A budgetFlag is a size that may be 0, and has no default.
type budgetFlag struct{ sizeFlag }

func (b *budgetFlag) Set(text string) error {
	if b.sizeFlag = 0; text == "0" {
		return nil
	}
	return b.sizeFlag.Set(text)
}
