package command

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/docs/examples"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/llama"
)

// maxLayers keeps the generated program within a million ops or so.
const maxLayers = 2000

// An example is a stored text, or else the generated model.
type example struct{ name, summary, text string }

func builtinExamples() []example {
	list := []example{{name: "llama", summary: "The train step of a Llama-like model on 16 devices; see --layers and --full-size."}}
	files, _ := fs.Glob(examples.Programs, "*.mlir") // embedded files cannot fail
	for _, file := range files {
		text, _ := examples.Programs.ReadFile(file)
		comment, _, _ := strings.Cut(string(text), "\n")
		list = append(list, example{strings.TrimSuffix(file, ".mlir"), strings.Trim(comment, "/ \r"), string(text)})
	}
	slices.SortFunc(list, func(a, b example) int { return strings.Compare(a.name, b.name) })
	return list
}

type exampleFlags struct {
	model    llama.Options
	fullSize bool
}

func exampleCommand() *cobra.Command {
	var flags exampleFlags
	cmd := &cobra.Command{
		Use:   "example [NAME]",
		Short: "List the built-in programs, or print one",
		Example: `  shardwright example
  shardwright example dense | shardwright partition -
  shardwright example llama --layers 8 --full-size | shardwright explain -`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			for _, e := range builtinExamples() {
				if len(args) == 0 {
					names = append(names, cobra.CompletionWithDesc(e.name, e.summary))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listExamples(cmd.OutOrStdout())
			}
			return flags.print(cmd, args[0])
		},
	}
	set := cmd.Flags()
	set.IntVar(&flags.model.Layers, "layers", 2, "give llama `N` layers, of about 530 ops each")
	set.Uint64Var(&flags.model.Seed, "seed", 0, "draw the widths of llama's layers from seed `N`")
	set.BoolVar(&flags.fullSize, "full-size", false, "give llama the tensors of a 7B model, which are too large for run and check")
	return cmd
}

func listExamples(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, e := range builtinExamples() {
		fmt.Fprintf(table, "%s\t%s\n", e.name, e.summary)
	}
	return table.Flush()
}

func (f *exampleFlags) print(cmd *cobra.Command, name string) error {
	list := builtinExamples()
	switch i := slices.IndexFunc(list, func(e example) bool { return e.name == name }); {
	case i < 0:
		return fmt.Errorf("there is no example %q; %s lists them", name, cmd.CommandPath())
	case list[i].text != "" && cmd.Flags().NFlag() > 0:
		return usageError(cmd, errors.New("only llama takes flags"))
	case list[i].text != "":
		_, err := io.WriteString(cmd.OutOrStdout(), list[i].text)
		return err
	case f.model.Layers < 1 || f.model.Layers > maxLayers:
		return usageError(cmd, fmt.Errorf("--layers is from 1 to %d, not %d", maxLayers, f.model.Layers))
	}
	f.model.Tiny = !f.fullSize
	m, err := llama.Build(ir.NewContext(spmd.Registry()), f.model)
	if err != nil {
		return err
	}
	return m.Print(cmd.OutOrStdout(), ir.PrintOptions{})
}
