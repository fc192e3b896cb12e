// Package opt is an opt tool in the manner of mlir-opt for any dialects and
// passes: it reads IR, runs the passes that its flags name, and prints the result.
//
// A [Tool] keeps no state between runs and touches only the streams and files
// that it is given, so tests can run it in process and in parallel.
package opt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

// A Tool is an opt command.
type Tool struct {
	// Name starts the usage line, and errors that have no place in the input.
	Name     string
	Registry *ir.Registry
	Passes   []pass.Pass
}

// Main is the whole main function of an opt command. It tunes the garbage
// collector for a short run, and exits.
func Main(reg *ir.Registry, passes []pass.Pass) {
	cli.TuneHeap(os.Args[1:])
	t := Tool{strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), reg, passes}
	os.Exit(t.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// errReported fails a run whose errors have been shown already.
var errReported = errors.New("errors were reported")

// Run runs the command with the arguments that follow its name. It returns the
// exit status: 0 for success and 1 for any failure.
func (t Tool) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := t.run(ctx, args, stdin, stdout, stderr)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		cli.Report(stderr, t.Name, err)
	}
	return 1
}

func (t Tool) run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	cfg, err := t.parseArgs(args)
	switch {
	case err != nil:
		return err
	case cfg.help:
		_, err = io.WriteString(stdout, t.help())
		return err
	case cfg.version:
		_, err = fmt.Fprintln(stdout, t.Name, cli.Version())
		return err
	case cfg.showDialects:
		var names []string
		for _, d := range t.Registry.Dialects() {
			names = append(names, d.Name)
		}
		_, err = fmt.Fprintln(stdout, "Available Dialects:", strings.Join(names, ","))
		return err
	}
	if err := cfg.form.Settle(cfg.output, stdout); err != nil {
		return err
	} else if cfg.split && cfg.form.Binary() {
		return errors.New("a binary file holds one module; leave out --split-input-file")
	}
	if cfg.dumpPipeline {
		fmt.Fprintln(stderr, cfg.pipeline)
	}
	if cfg.trace {
		ctx = rewrite.WithTrace(ctx, func(e rewrite.Event) { fmt.Fprintf(stderr, "%s: %s: %s\n", e.Pos, e.Op, e.Pattern) })
	}
	j := job{Tool: t, cfg: cfg, stderr: stderr}
	if cfg.timing {
		defer j.clock.report(stderr, time.Now())
	}
	start := time.Now()
	src, err := cli.Read(cfg.input, stdin)
	if err != nil {
		return err
	}
	j.clock.add("read", time.Since(start))
	return cli.WriteFrom(cfg.input, stdin, cfg.output, stdout, func(w io.Writer) error { return j.processFile(ctx, src, w) })
}

// A job is one run of a Tool on its input.
type job struct {
	Tool
	cfg    *config
	stderr io.Writer
	clock  clock
}

// processFile goes on after a piece fails, so that one run shows the errors of all.
func (j *job) processFile(ctx context.Context, src ir.Source, w io.Writer) error {
	pieces := []ir.Source{src}
	if j.cfg.split && !artifact.IsBinary(src.Text) {
		pieces = split(src)
	}
	var failed error
	for i, piece := range pieces {
		if i > 0 {
			if _, err := io.WriteString(w, splitMarker+"\n"); err != nil {
				return err
			}
		}
		a, diagnostics := j.transform(ctx, piece)
		if j.cfg.verifyDiagnostics {
			diagnostics = checkExpectations(piece, diagnostics)
		}
		for _, d := range diagnostics {
			if cli.Report(j.stderr, j.Name, d); !d.Warning {
				failed = errReported
			}
		}
		if a != nil {
			if err := j.print(a, w); err != nil {
				return err
			}
		}
	}
	return failed
}

// transform reads src and runs the passes. The program is nil after an error.
func (j *job) transform(ctx context.Context, src ir.Source) (*artifact.Artifact, []*ir.Error) {
	c := ir.NewContext(j.Registry)
	c.AllowUnregistered = j.cfg.allowUnregistered
	start := time.Now()
	a, err := artifact.Read(c, src)
	j.clock.add("parse and verify", time.Since(start))
	if err != nil {
		return nil, cli.Diagnostics(err)
	}
	m, opts := a.Module, j.cfg.runOptions()
	opts.Dump, opts.Timing = j.stderr, j.clock.add
	if err = j.cfg.pipeline.Run(ctx, m, opts); err == nil && j.cfg.roundTrip {
		err = verifyRoundTrip(m)
	}
	if err != nil {
		return nil, append(m.Warnings(), cli.Diagnostics(err)...)
	}
	return a, m.Warnings()
}

// print writes a small module at once, so that a reader that quits early, as grep -q does, breaks no pipe.
func (j *job) print(a *artifact.Artifact, w io.Writer) error {
	start := time.Now()
	out := bufio.NewWriterSize(w, 64<<10)
	err := j.cfg.form.Write(out, a, j.cfg.print)
	if err == nil {
		if !j.cfg.form.Binary() {
			out.WriteByte('\n') // mlir-opt ends with an empty line
		}
		err = out.Flush()
	}
	j.clock.add("print", time.Since(start))
	return err
}

const splitMarker = "// -----"

// split cuts src after each line that ends with the marker, or with more dashes.
func split(src ir.Source) []ir.Source {
	var pieces []ir.Source
	piece, start, offset, lines := src, 0, 0, 0
	for line := range strings.Lines(src.Text) {
		lines++
		if i := strings.LastIndex(line, splitMarker); i >= 0 && strings.TrimSpace(strings.TrimLeft(line[i+len(splitMarker):], "-")) == "" {
			piece.Text = src.Text[start : offset+i]
			pieces = append(pieces, piece)
			start, piece.SkippedLines = offset+len(line), lines
		}
		offset += len(line)
	}
	piece.Text = src.Text[start:]
	return append(pieces, piece)
}
