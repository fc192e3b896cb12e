package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/report"
)

type explainFlags struct {
	planFlags
	function, html     string
	json, plan, advice bool
	top                uint
	budget             budgetFlag
	// The other layout.
	against, againstMesh string
	againstShards        []string
}

func explainCommand() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain FILE|- [--json] [--html OUT]",
		Short: "Say how long a step takes, whether it fits, and what to change",
		Long: `Plan a program and report its time, its memory and its collectives. Those are grouped by
the Python line that causes them, each group with the annotations behind it. The figures
are for Shardwright's plan; XLA's may differ.

Python lines and names need input printed with as_text(debug_info=True).`,
		Example: `  shardwright explain model.mlir --machine h100 --advice
  shardwright explain model.mlir --against-mesh data=4,model=2 --html report.html
  shardwright explain model.mlir --json --max-bytes 200MiB --device-memory 14GiB`,
		Args: oneArgWith("file, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.BoolVar(&flags.json, "json", false, "print JSON instead of text")
	set.BoolVar(&flags.plan, "plan", false, "print the strategy of each op and each copy of a value instead")
	set.BoolVar(&flags.advice, "advice", false, "plan some changes to the annotations, and list those that save")
	set.StringVar(&flags.html, "html", "", "also write a self-contained page, with advice, to `FILE`")
	set.UintVar(&flags.top, "top", 5, "list the `N` costliest groups in the text, or all for 0")
	set.Var(&flags.budget, "max-bytes", "exit with 1 if a device may receive more than this, as in 0, 4096 or 200MiB")
	set.StringVar(&flags.function, "func", "", "the `NAME` of the entry point (default main, or the only one)")
	set.StringVar(&flags.against, "against", "", "compare with the program in `FILE`")
	set.StringVar(&flags.againstMesh, "against-mesh", "", "compare with the layout that has this `MESH` for --mesh")
	set.StringArrayVar(&flags.againstShards, "against-shard", nil, "compare with the layout that has this `SELECTOR=DIMS` for --shard; may be repeated")
	flags.register(cmd)
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, file string) error {
	if f.json && f.html == "-" {
		return usageError(cmd, errors.New("--json and --html cannot share standard output"))
	} else if file == "-" && f.against == "-" {
		return usageError(cmd, errors.New("the input and --against cannot share standard input"))
	} else if err := cmp.Or(spares(cmd, file, "html", f.html), spares(cmd, cmp.Or(f.against, file), "html", f.html)); err != nil {
		return err
	}
	m, err := load(cmd, file)
	if err != nil {
		return err
	}
	other, err := f.explainOther(cmd, m)
	if err != nil {
		return err
	}
	// A page has advice, unless --advice=false spares the time.
	e, err := f.explain(cmd, m, f.advice || f.html != "" && !cmd.Flags().Changed("advice"))
	if err != nil {
		return err
	} else if other != nil {
		e.Compare(other)
	}
	warn(cmd, e.Warnings)
	if err := f.write(cmd.OutOrStdout(), e, m); err != nil {
		return err
	}
	return f.verdict(cmd, e)
}

func (f *explainFlags) explain(cmd *cobra.Command, m *ir.Module, advice bool) (*spmd.Explanation, error) {
	if err := f.annotate(cmd, m); err != nil {
		return nil, err
	}
	return spmd.Explain(cmd.Context(), m, spmd.ExplainOptions{Options: f.opts, Func: strings.TrimPrefix(f.function, "@"), Advice: advice})
}

// explainOther explains the layout to compare with, if there is one. m has not been annotated yet.
func (f *explainFlags) explainOther(cmd *cobra.Command, m *ir.Module) (e *spmd.Explanation, err error) {
	if f.against == "" && f.againstMesh == "" && f.againstShards == nil {
		return nil, nil
	} else if err := f.readMachine(cmd); err != nil {
		return nil, err
	}
	f.machine = "" // it has been read, perhaps from standard input
	other := *f
	other.mesh, other.shards = f.againstMesh, f.againstShards
	if f.against != "" {
		m, err = load(cmd, f.against)
	} else if m, other.mesh = m.Clone(), cmp.Or(other.mesh, f.mesh); other.shards == nil {
		other.shards = f.shards
	}
	if err == nil {
		e, err = other.explain(cmd, m, false)
	}
	if located, ok := errors.AsType[*ir.Error](err); ok {
		located.Notes = append(located.Notes, ir.Note{Message: "this is about the layout to compare with"})
	} else if err != nil {
		err = fmt.Errorf("the layout to compare with: %w", err)
	}
	return e, err
}

func (f *explainFlags) write(stdout io.Writer, e *spmd.Explanation, m *ir.Module) error {
	if f.html != "" {
		if err := cli.Write(f.html, stdout, func(w io.Writer) error { return report.HTML(w, e, m.Source().Text) }); err != nil {
			return err
		}
	}
	switch {
	case f.json:
		return writeJSON(stdout, e)
	case f.plan:
		_, err := fmt.Fprint(stdout, e.Plan)
		return err
	case f.html == "-":
		return nil
	}
	return report.Text(stdout, e, int(min(f.top, math.MaxInt32)), widthOf(stdout))
}

// verdict returns an error unless the plan is within --device-memory and --max-bytes.
func (f *explainFlags) verdict(cmd *cobra.Command, e *spmd.Explanation) error {
	switch limit := float64(f.budget.sizeFlag); {
	case e.Overflow != nil:
		return e.Overflow
	case !cmd.Flags().Changed("max-bytes"):
	case e.Unbounded != nil:
		return e.Unbounded
	case e.Totals.Bytes > limit:
		return fmt.Errorf("over budget: each device receives %s bytes (%s), and --max-bytes allows %.0f",
			strconv.FormatFloat(e.Totals.Bytes, 'f', -1, 64), cost.FormatBytes(e.Totals.Bytes), limit)
	}
	return nil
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
