package command

import (
	"errors"
	"flag"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

// planFlags are what the commands that partition share: annotations, and the options of --sdy-partition.
type planFlags struct {
	mesh    string
	shards  []string
	machine string
	memory  sizeFlag
	opts    spmd.Options
}

// register leaves alone an option whose name cmd has already.
func (f *planFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.mesh, "mesh", "", "use this `MESH`, such as data=2,model=4, instead of the program's")
	cmd.Flags().StringArrayVar(&f.shards, "shard", nil,
		"shard argN, resultN or a name with * as in `SELECTOR=data+model,_,?` (two axes, replicated, open); may be repeated")
	registerDims(cmd)
	cmd.Flags().StringVar(&f.machine, "machine", "", "plan for the time of a step on this `MACHINE`: "+strings.Join(cost.MachineNames(), ", ")+", or a JSON file")
	cmd.Flags().Var(&f.memory, "device-memory", "make the plan fit in this much memory on each device, as in 14GiB")
	cmd.Flags().Var(tripsFlag{&f.opts.TripCounts}, "trip-count", "take loops that do not count to a constant to run `N` times, or the one on an input line as in LINE=N; may be repeated")
	var options flag.FlagSet
	f.opts.Flags(&options)
	addGoFlags(cmd, &options)
}

func addGoFlags(cmd *cobra.Command, options *flag.FlagSet) {
	options.VisitAll(func(option *flag.Flag) {
		if _, ok := option.Value.(interface{ IsBoolFlag() bool }); ok {
			option.Value = boolFlag{option.Value}
		}
	})
	cmd.Flags().AddGoFlagSet(options)
}

// A boolFlag keeps the name of an option's Go type out of the help.
type boolFlag struct{ flag.Value }

func (boolFlag) IsBoolFlag() bool { return true }
func (boolFlag) Type() string     { return "bool" }

// A tripsFlag collects N and LINE=N.
type tripsFlag struct{ byLine *map[int]int64 }

func (tripsFlag) String() string { return "" }
func (tripsFlag) Type() string   { return "count" }

func (f tripsFlag) Set(text string) error {
	line, count, found := strings.Cut(text, "=")
	if !found {
		line, count = "0", text
	}
	at, errLine := strconv.ParseUint(line, 10, 31)
	trips, errCount := strconv.ParseUint(count, 10, 50)
	if errLine != nil || errCount != nil {
		return errors.New("expected a count such as 100, or an input line and a count such as 42=100")
	} else if *f.byLine == nil {
		*f.byLine = map[int]int64{}
	}
	(*f.byLine)[int(at)] = int64(trips)
	return nil
}

// load reads a global program and annotates it.
func (f *planFlags) load(cmd *cobra.Command, file string) (*ir.Module, error) {
	m, err := load(cmd, file)
	if err != nil {
		return nil, err
	}
	return m, f.annotate(cmd, m)
}

func (f *planFlags) annotate(cmd *cobra.Command, m *ir.Module) error {
	if err := f.readMachine(cmd); err != nil {
		return err
	}
	mesh, err := parseMesh(m.Context(), strings.TrimSpace(f.mesh))
	if err != nil {
		return flagError("mesh", f.mesh, err)
	}
	return spmd.Annotate(cmd.Context(), m, spmd.Annotations{Mesh: mesh, Shards: f.shards})
}

// partition partitions m in place, and shows its warnings.
func (f *planFlags) partition(cmd *cobra.Command, m *ir.Module) error {
	err := spmd.Partition(cmd.Context(), m, f.opts)
	warn(cmd, m.Warnings())
	return err
}

func warn(cmd *cobra.Command, warnings []*ir.Error) {
	for _, warning := range warnings {
		cli.Report(cmd.ErrOrStderr(), name, warning)
	}
}

// readMachine completes the options. A name that is not built in, and that has a dot or a slash or exists, is a file's.
func (f *planFlags) readMachine(cmd *cobra.Command) (err error) {
	if f.opts.DeviceMemory = int64(f.memory); f.machine == "" {
		return nil
	}
	if f.opts.Machine, err = cost.NamedMachine(f.machine); err == nil {
		return nil
	}
	if _, missing := os.Stat(f.machine); missing == nil || strings.ContainsAny(f.machine, `./\`) {
		var source ir.Source
		if source, err = cli.Read(f.machine, cmd.InOrStdin()); err == nil {
			f.opts.Machine, err = cost.ParseMachine([]byte(source.Text))
		}
	}
	if err != nil {
		return flagError("machine", f.machine, err)
	}
	return nil
}
