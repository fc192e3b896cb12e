// Package command is the shardwright command, with a file for each subcommand.
// It is apart from the main package so that lit tests can run it in process.
package command

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

const name = "shardwright"

// Run runs the command with the arguments that follow its name. It returns the
// exit status: 0 for success and 1 for any failure.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           name,
		Short:         "Partition StableHLO programs over a mesh of devices, and run and check them",
		Version:       cli.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(subcommands()...)
	root.SetFlagErrorFunc(usageError)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := execute(ctx, root); err != nil {
		cli.Report(stderr, name, err)
		return 1
	}
	return 0
}

// execute is the last guard against a panic. The library's entry points have their own, which know the op.
func execute(ctx context.Context, root *cobra.Command) (err error) {
	defer ir.Recover(&err, name, new(ir.Op))
	return root.ExecuteContext(ctx)
}

// spares returns an error if the output that a flag names would replace the input.
func spares(cmd *cobra.Command, input, flag, output string) error {
	if cli.Overwrites(output, input, cmd.InOrStdin()) {
		return fmt.Errorf("--%s %s would overwrite the input; name another file", flag, output)
	}
	return nil
}

func subcommands() []*cobra.Command {
	return []*cobra.Command{
		searchCommand(), partitionCommand(),
		explainCommand(),
		runCommand(),
		checkCommand(),
		shardCommand(),
		unshardCommand(),
		exampleCommand(),
	}
}

// usageError points from a mistake on the command line to the help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}
