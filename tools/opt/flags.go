package opt

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/tools/internal/form"
)

// A config is what the command line asks for.
type config struct {
	input, output string
	pipeline      *pass.Pipeline
	pipelineText  string
	print         ir.PrintOptions
	form          form.Form

	help, version, showDialects, dumpPipeline               bool
	allowUnregistered, split, verifyDiagnostics, verifyEach bool
	beforeAll, afterAll, afterChange, timing, trace         bool
	afterFailure, roundTrip                                 bool
	before, after                                           []string // names of passes
}

// flags declares every flag that is not a pass. A name in backquotes stands for the value in --help.
func (c *config) flags() *flag.FlagSet {
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	list := func(names *[]string) func(string) error {
		return func(s string) error { *names = append(*names, strings.Split(s, ",")...); return nil }
	}
	fs.StringVar(&c.output, "o", "-", "Write to `FILE`, which is replaced only on success")
	fs.StringVar(&c.pipelineText, "pass-pipeline", "", "Run a `PIPELINE` such as 'builtin.module(inline,func.func(cse))'")
	fs.BoolVar(&c.help, "help", false, "List the flags and passes")
	fs.BoolVar(&c.version, "version", false, "Print the version")
	fs.BoolVar(&c.showDialects, "show-dialects", false, "List the registered dialects")
	fs.BoolVar(&c.dumpPipeline, "dump-pass-pipeline", false, "Print the pipeline to standard error before it runs")
	fs.BoolVar(&c.allowUnregistered, "allow-unregistered-dialect", false, "Keep ops, types and attributes of unknown dialects")
	fs.BoolVar(&c.split, "split-input-file", false, "Treat each piece between '"+splitMarker+"' lines as a file of its own")
	fs.BoolVar(&c.verifyDiagnostics, "verify-diagnostics", false, "Succeed if the errors and warnings are those that expected-* comments announce")
	fs.BoolVar(&c.verifyEach, "verify-each", true, "Verify after each pass; if false, only after the last")
	fs.BoolVar(&c.print.Generic, "mlir-print-op-generic", false, "Print every op in the generic form")
	fs.BoolVar(&c.print.Locations, "mlir-print-debuginfo", false, "Print locations")
	fs.BoolVar(&c.print.LocalScope, "mlir-print-local-scope", false, "Print locations, affine maps and the like in place, not through aliases")
	fs.BoolVar(&c.roundTrip, "verify-roundtrip", false, "Fail unless the custom and the generic form of the result read back as the same program")
	fs.BoolVar(&c.afterFailure, "mlir-print-ir-after-failure", false, "Print the IR to standard error after a pass that fails")
	fs.Func("mlir-elide-elementsattrs-if-larger", "Leave out the data of constants with more than `N` elements", c.setElideLimit)
	fs.BoolVar(&c.beforeAll, "mlir-print-ir-before-all", false, "Print the IR to standard error before each pass")
	fs.BoolVar(&c.afterAll, "mlir-print-ir-after-all", false, "Print the IR to standard error after each pass")
	fs.BoolVar(&c.afterChange, "mlir-print-ir-after-change", false, "Print the IR after a pass only if the pass changed it")
	fs.Func("mlir-print-ir-before", "Print the IR before these comma-separated `PASSES`", list(&c.before))
	fs.Func("mlir-print-ir-after", "Print the IR after these comma-separated `PASSES`", list(&c.after))
	fs.BoolVar(&c.timing, "mlir-timing", false, "Print the time of each phase and pass to standard error")
	fs.Bool("mlir-disable-threading", false, "Accepted for mlir-opt's sake: passes always run one at a time")
	fs.BoolVar(&c.trace, "trace-patterns", false, "Print to standard error which pattern fired on which op")
	c.form.Flags(fs)
	return fs
}

func (c *config) setElideLimit(text string) error {
	n, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return errors.New("it must be a number of elements")
	}
	c.print.Elide, c.print.ElideAbove = true, int64(n)
	return nil
}

func (c *config) runOptions() pass.RunOptions {
	afterAll := c.afterAll || c.afterChange && len(c.after) == 0
	return pass.RunOptions{
		SkipVerify:  !c.verifyEach,
		DumpBefore:  func(name string) bool { return c.beforeAll || slices.Contains(c.before, name) },
		DumpAfter:   func(name string) bool { return afterAll || slices.Contains(c.after, name) },
		OnlyChanged: c.afterChange,
		OnFailure:   c.afterFailure,
		Print:       c.print,
	}
}

// parseArgs differs from package flag's in that the file may stand anywhere, and
// in that passes keep their order and may repeat.
func (t Tool) parseArgs(args []string) (*config, error) {
	c := &config{input: "-", pipeline: &pass.Pipeline{}}
	fs := c.flags()
	var files, passFlags []string
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			files = append(files, args...)
			break
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			files = append(files, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
		if name == "h" {
			name = "help"
		}
		if p, ok := t.pass(name); ok {
			if err := c.pipeline.Add(p, value); err != nil {
				return nil, err
			}
			passFlags = append(passFlags, name)
			continue
		}
		f := fs.Lookup(name)
		switch {
		case f == nil:
			return nil, t.unknownFlag(name, fs)
		case hasValue:
		case valueName(f) == "":
			value = "true"
		case len(args) == 0:
			return nil, fmt.Errorf("%s must be followed by %s", arg, valueName(f))
		default:
			value, args = args[0], args[1:]
		}
		if err := fs.Set(name, value); err != nil {
			if valueName(f) == "" {
				err = errors.New("it must be true or false")
			}
			return nil, fmt.Errorf("--%s cannot be %q: %w", name, value, err)
		}
	}
	if len(files) > 1 {
		return nil, fmt.Errorf("there can be only one input file, not %q and %q; write -o FILE for the output, and --PASS='a=1 b=2' for options", files[0], files[1])
	} else if len(files) == 1 {
		c.input = files[0]
	}
	for _, name := range slices.Concat(c.before, c.after) {
		if _, ok := t.pass(name); !ok {
			return nil, fmt.Errorf("cannot print the IR around unknown pass %q%s", name, suggest(name, "", t.passNames()))
		}
	}
	if c.pipelineText == "" {
		return c, nil
	}
	if len(passFlags) > 0 {
		return nil, fmt.Errorf("--pass-pipeline cannot be combined with --%s; name that pass in the pipeline", passFlags[0])
	}
	var err error
	c.pipeline, err = pass.Parse(c.pipelineText, t.Passes)
	return c, err
}

// valueName is what stands for f's value in --help, and "" for a boolean.
func valueName(f *flag.Flag) string {
	name, _ := flag.UnquoteUsage(f)
	return strings.ToUpper(name)
}

func (t Tool) pass(name string) (pass.Pass, bool) {
	if i := slices.IndexFunc(t.Passes, func(p pass.Pass) bool { return p.Name == name }); i >= 0 {
		return t.Passes[i], true
	}
	return pass.Pass{}, false
}

func (t Tool) passNames() []string {
	var names []string
	for _, p := range t.Passes {
		names = append(names, p.Name)
	}
	return names
}

func (t Tool) unknownFlag(name string, fs *flag.FlagSet) error {
	for _, p := range t.Passes {
		if slices.ContainsFunc(p.Flags(), func(f *flag.Flag) bool { return f.Name == name }) {
			return fmt.Errorf("%s is an option of a pass; write --%s='%[1]s=VALUE'", name, p.Name)
		}
	}
	names := t.passNames()
	fs.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	return fmt.Errorf("unknown flag or pass --%s%s", name, suggest(name, "--", names))
}

func suggest(name, prefix string, names []string) string {
	if near := ir.Nearest(name, slices.Values(names)); near != "" {
		return "; did you mean " + prefix + near + "?"
	}
	return "; --help lists them"
}

func (t Tool) help() string {
	var b strings.Builder
	row := func(left, right string) { fmt.Fprintf(&b, "  %-46s %s\n", left, right) }
	describe := func(prefix string, f *flag.Flag) {
		_, usage := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "false", "0", "-"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		row(strings.TrimSuffix(prefix+f.Name+"="+valueName(f), "="), usage)
	}
	fmt.Fprintf(&b, "Usage: %s [FILE|-] [-o OUT] [FLAGS] [PASSES]\n\n", t.Name)
	b.WriteString("Reads MLIR text or bytecode, a portable artifact or a JAX export,\nruns the passes in the order given, and prints the result.\nLong flags take one dash or two.\n\nFlags:\n")
	new(config).flags().VisitAll(func(f *flag.Flag) { describe("--"[:min(2, len(f.Name))], f) })
	b.WriteString("\nPasses, whose options are written --PASS='a=1 b=2':\n")
	for _, p := range slices.SortedFunc(slices.Values(t.Passes), func(a, b pass.Pass) int { return strings.Compare(a.Name, b.Name) }) {
		if p.Instead != "" {
			continue
		}
		row("--"+p.Name, p.Summary)
		for _, f := range p.Flags() {
			describe("    ", f)
		}
	}
	return b.String()
}
