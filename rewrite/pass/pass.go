// Package pass names transformations, gives them options, and runs them in
// pipelines that are written as MLIR's are: builtin.module(inline,func.func(cse)).
//
// A [Pass] is a plain value that holds no state. Each place where a [Pipeline]
// uses it gets option values of its own, so a finished Pipeline may run on many
// modules at once. A pass that panics gives an error that names it.
package pass

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Func transforms what is nested in root.
type Func func(ctx context.Context, root ir.Op) error

// AnyOp is the anchor of a pass that can run on any isolated op.
const AnyOp = "any"

const moduleOp = "builtin.module"

// A Pass is a named transformation. Exactly one of Run, Options and Instead is set.
type Pass struct {
	// Name is the flag without its dashes, and the name in a pipeline.
	Name string
	// Summary is one line for --help.
	Summary string
	// Anchor says what the pass runs on: "" for the whole module, [AnyOp], or the
	// name of an op, such as "func.func", for each such op in turn.
	Anchor string
	// Run is a pass without options.
	Run Func
	// Options declares the options on fs and returns the pass that reads them. It is
	// called anew for each use, so the variables should be its own.
	Options func(fs *flag.FlagSet) Func
	// Instead marks a pass that users may ask for and the tool lacks, and says what does its job.
	Instead string
}

// Flags lists the options by name, with their help and default values.
func (p Pass) Flags() []*flag.Flag {
	fs, _ := p.instance()
	var flags []*flag.Flag
	fs.VisitAll(func(f *flag.Flag) { flags = append(flags, f) })
	return flags
}

func (p Pass) instance() (*flag.FlagSet, Func) {
	fs := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	if p.Options == nil {
		return fs, p.Run
	}
	return fs, p.Options(fs)
}

// configure returns the pass with the given options set.
func (p Pass) configure(options []option) (Func, error) {
	fs, run := p.instance()
	if p.Instead != "" {
		return nil, fmt.Errorf("there is no pass %q here; %s", p.Name, p.Instead)
	} else if run == nil {
		return nil, fmt.Errorf("pass %q has neither Run nor Options", p.Name)
	}
	for _, o := range options {
		f := fs.Lookup(o.name)
		if f == nil {
			return nil, p.unknownOption(o.name)
		}
		if o.bare {
			if b, ok := f.Value.(interface{ IsBoolFlag() bool }); !ok || !b.IsBoolFlag() {
				return nil, fmt.Errorf("option %q of pass %q needs a value: write %[1]s=VALUE", o.name, p.Name)
			}
			o.value = "true"
		}
		if err := fs.Set(o.name, o.value); err != nil {
			return nil, fmt.Errorf("option %q of pass %q cannot be %q (its default is %q): %w", o.name, p.Name, o.value, f.DefValue, err)
		}
	}
	return run, nil
}

func (p Pass) unknownOption(name string) error {
	var names []string
	for _, f := range p.Flags() {
		names = append(names, f.Name)
	}
	if len(names) == 0 {
		return fmt.Errorf("pass %q takes no options, but is given %q", p.Name, name)
	}
	if near := ir.Nearest(name, slices.Values(names)); near != "" {
		return fmt.Errorf("pass %q has no option %q; did you mean %q?", p.Name, name, near)
	}
	return fmt.Errorf("pass %q has no option %q; it has %s", p.Name, name, strings.Join(names, ", "))
}
