package filecheck

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/lit/internal/text"
)

// Command is the filecheck program. The zero value is ready to run.
type Command struct {
	Dir  string            // where relative paths start; the working directory if empty
	Warn func(*Diagnostic) // receives warnings in place of standard error, if set
}

const usage = `Usage: filecheck CHECK-FILE [flags] < INPUT

Matches standard input against the CHECK directives in CHECK-FILE.
Exits 0 if it matches, 1 if it does not, and 2 on any other fault.
Flags take one dash or two.

`

type invocation struct {
	options
	checkFile, inputFile, dump string
	allowEmpty, verbose, color bool
}

// Run runs the program on args, which omit its name. It returns 0 if the
// input matches, 1 if it does not, and 2 on any other fault.
func (c Command) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	fail := func(err error) int {
		if _, located := errors.AsType[*Diagnostic](err); !located {
			fmt.Fprint(stderr, "filecheck: error: ")
		}
		fmt.Fprintln(stderr, err)
		return 2
	}
	inv, err := parseArgs(args, stdout)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return fail(fmt.Errorf("%w; see --help", err))
	}
	if inv.color {
		stderr = painter{stderr}
	}
	if inv.verbose {
		inv.Matched = func(d *Diagnostic) { fmt.Fprintln(stderr, d) }
	}
	file, err := c.read(inv.checkFile, stdin)
	if err != nil {
		return fail(err)
	}
	checks, err := parseChecks(file, inv.options)
	if err != nil {
		return fail(err)
	}
	for _, warning := range checks.Warnings() {
		if c.Warn != nil {
			c.Warn(warning)
		} else {
			fmt.Fprintln(stderr, warning)
		}
	}
	input, err := c.read(inv.inputFile, stdin)
	if err != nil {
		return fail(err)
	}
	if input.Text == "" && !inv.allowEmpty {
		return fail(fmt.Errorf("%s is empty; pass --allow-empty if that is expected", input.Name))
	}
	if err = checks.Match(ctx, input); ctx.Err() != nil {
		return fail(ctx.Err())
	} else if err != nil {
		fmt.Fprintln(stderr, err)
	}
	if inv.dump == "always" {
		dump(stderr, input, 1, len(input.Text))
	} else if d, ok := errors.AsType[*Diagnostic](err); ok && inv.dump == "fail" && len(d.Notes) > 0 {
		dump(stderr, input, d.Notes[0].Line-5, d.Notes[0].Line+20)
	}
	if err != nil {
		return 1
	}
	return 0
}

func (c Command) read(name string, stdin io.Reader) (namedText, error) {
	if name == "-" {
		content, err := text.Read(stdin)
		return namedText{"<stdin>", content}, err
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(c.Dir, name)
	}
	content, err := text.ReadFile(path)
	return namedText{name, content}, err
}

// dump prints the lines of input from first to last.
func dump(w io.Writer, input namedText, first, last int) {
	fmt.Fprintf(w, "\n%s:\n", input.Name)
	n := 0
	for line := range strings.Lines(input.Text) {
		if n++; first <= n && n <= last {
			fmt.Fprintf(w, "%5d | %.1000s\n", n, strings.TrimSuffix(line, "\n"))
		}
	}
}

func parseArgs(args []string, help io.Writer) (invocation, error) {
	var inv invocation
	flags := flag.NewFlagSet("filecheck", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	list := func(to *[]string) func(string) error {
		return func(s string) error { *to = append(*to, strings.Split(s, ",")...); return nil }
	}
	each := func(to *[]string) func(string) error {
		return func(s string) error { *to = append(*to, s); return nil }
	}
	flags.Func("check-prefix", "a `PREFIX` of directives (default CHECK); may be repeated", list(&inv.Prefixes))
	flags.Func("check-prefixes", "comma-separated `PREFIXES` of directives", list(&inv.Prefixes))
	flags.Func("comment-prefixes", "comma-separated `PREFIXES` that disable the rest of a line (default COM,RUN)", list(&inv.CommentPrefixes))
	flags.Func("implicit-check-not", "a `PATTERN` forbidden between any two matches; may be repeated", each(&inv.ImplicitNot))
	flags.Func("D", "define `NAME=TEXT`, or #NAME=EXPRESSION for a number", each(&inv.Defines))
	flags.StringVar(&inv.inputFile, "input-file", "-", "match `FILE` instead of standard input")
	flags.StringVar(&inv.dump, "dump-input", "fail", "`WHEN` to show the input: always, fail (the part near the failure) or never")
	flags.BoolVar(&inv.allowEmpty, "allow-empty", false, "accept an empty input")
	flags.BoolVar(&inv.verbose, "v", false, "show where each directive matches")
	flags.BoolVar(&inv.verbose, "vv", false, "the same as -v")
	flags.BoolVar(&inv.color, "color", false, "colour the messages")
	flags.BoolVar(&inv.AllowUnusedPrefixes, "allow-unused-prefixes", false, "accept a prefix that no directive has")
	flags.BoolVar(&inv.StrictWhitespace, "strict-whitespace", false, "do not treat a run of blanks as one space")
	flags.BoolVar(&inv.MatchFullLines, "match-full-lines", false, "positive matches must cover whole lines")
	flags.BoolVar(&inv.IgnoreCase, "ignore-case", false, "match letters of either case")
	flags.BoolVar(&inv.ScopeVariables, "enable-var-scope", false, "at each LABEL, forget the variables whose names lack a leading $")

	args = slices.Clone(args)
	for i, arg := range args {
		if joined, ok := strings.CutPrefix(arg, "-D"); ok && joined != "" && joined[0] != '=' {
			args[i] = "-D=" + joined
		}
	}
	var files []string
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			if errors.Is(err, flag.ErrHelp) {
				fmt.Fprint(help, usage)
				flags.SetOutput(help)
				flags.PrintDefaults()
			}
			return inv, err
		}
		if args = flags.Args(); len(args) > 0 {
			files, args = append(files, args[0]), args[1:]
		}
	}
	switch {
	case len(files) != 1:
		return inv, fmt.Errorf("expected one check file, got %d", len(files))
	case files[0] == "-" && inv.inputFile == "-":
		return inv, errors.New("the check file and the input cannot both be standard input")
	case inv.dump != "always" && inv.dump != "fail" && inv.dump != "never":
		return inv, fmt.Errorf("--dump-input is always, fail or never, not %q", inv.dump)
	}
	inv.checkFile = files[0]
	return inv, nil
}
