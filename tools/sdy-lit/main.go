// Sdy-lit runs test files that carry their commands in RUN lines, as LLVM's lit does.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/shardwright/shardwright/lit"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

type options struct {
	runner           lit.Runner
	filter           string
	workers, timeout int
	showAll          bool
}

var errFailed = errors.New("some tests failed")

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	o := options{runner: lit.Runner{Aliases: map[string]string{"sdy_opt": "sdy-opt"}}}
	cmd := &cobra.Command{
		Use:   "sdy-lit FILE|FOLDER...",
		Short: "Run the RUN lines of .mlir and .test files",
		Long: `Runs the RUN lines of test files; a folder stands for the .mlir and .test files below it.
FileCheck, not and split-file are built in. Other programs, such as sdy-opt, are looked for
in the --path folders, then beside sdy-lit, then on PATH.`,
		Example:       "  sdy-lit tests/\n  sdy-lit --filter gather --timeout 10 tests/",
		Args:          cobra.MinimumNArgs(1),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(_ *cobra.Command, paths []string) error { return o.run(ctx, paths, stdout) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.filter, "filter", "", "run only the tests whose path matches `REGEXP`")
	flags.IntVarP(&o.workers, "workers", "j", runtime.GOMAXPROCS(0), "tests to run at once")
	flags.IntVar(&o.timeout, "timeout", 0, "stop a test after this many `SECONDS`")
	flags.BoolVarP(&o.showAll, "show-all", "a", false, "show the commands and output of passing tests too")
	flags.BoolP("verbose", "v", true, "accepted as in lit; the output of a failing test is always shown")
	flags.StringArrayVar(&o.runner.Path, "path", nil, "look for programs in `FOLDER` first")
	flags.StringSliceVar(&o.runner.Features, "feature", nil, "make `NAME` true in REQUIRES, UNSUPPORTED and XFAIL")
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	switch err := cmd.Execute(); {
	case err == nil:
		return 0
	case errors.Is(err, errFailed):
		return 1
	default:
		fmt.Fprintf(stderr, "sdy-lit: error: %v; see --help\n", err)
		return 2
	}
}

func (o options) run(ctx context.Context, paths []string, out io.Writer) error {
	if o.workers < 1 {
		return errors.New("--workers must be at least 1")
	}
	files, err := o.find(paths)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	o.runner.Path = append(o.runner.Path, filepath.Dir(self))
	for i, dir := range o.runner.Path { // a test may cd
		if o.runner.Path[i], err = filepath.Abs(dir); err != nil {
			return err
		}
	}

	counts := map[lit.Status]int{}
	for i, pending := range o.start(ctx, files) {
		result := <-pending
		counts[result.Status]++
		fmt.Fprintf(out, "%s: %s\n", result.Status, files[i])
		for _, warning := range result.Warnings {
			fmt.Fprintln(out, warning)
		}
		if !result.Status.OK() || o.showAll {
			fmt.Fprintln(out, result.Log)
		}
	}
	var summary []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		summary = append(summary, fmt.Sprint(counts[status], " ", status))
		if !status.OK() {
			err = errFailed
		}
	}
	fmt.Fprintln(out, strings.Join(summary, ", "))
	return err
}

func (o options) find(paths []string) ([]string, error) {
	filter, err := regexp.Compile(o.filter)
	if err != nil {
		return nil, fmt.Errorf("--filter: %w", err)
	}
	var files []string
	for _, path := range paths {
		found, err := lit.Find(path)
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(found, func(file string) bool { return !filter.MatchString(file) })...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no test matches --filter %q", o.filter)
	}
	return files, nil
}

// start runs the files in the background. A channel for each keeps the report in order.
func (o options) start(ctx context.Context, files []string) []chan lit.Result {
	results := make([]chan lit.Result, len(files))
	for i := range results {
		results[i] = make(chan lit.Result, 1)
	}
	go func() {
		var group errgroup.Group
		group.SetLimit(o.workers)
		for i, file := range files {
			group.Go(func() error {
				results[i] <- o.runOne(ctx, file)
				return nil
			})
		}
	}()
	return results
}

func (o options) runOne(ctx context.Context, file string) lit.Result {
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(o.timeout)*time.Second,
			fmt.Errorf("stopped by --timeout after %d s", o.timeout))
		defer cancel()
	}
	return o.runner.Run(ctx, file)
}
