package pass

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Pipeline is a sequence of configured passes. The zero Pipeline is empty.
type Pipeline struct{ steps []step }

type step struct {
	path    []string // the names of the ops that lead from the module to those it runs on
	name    string
	options []option
	run     Func
}

// Add appends a pass, with options in the form "a=1 b=true".
func (pl *Pipeline) Add(pass Pass, options string) error {
	p := parser{text: options}
	parsed, err := p.options()
	if err == nil && p.pos < len(options) {
		err = p.expected("the name of an option")
	}
	if err != nil {
		return fmt.Errorf("in the options of pass %q: %w", pass.Name, err)
	}
	return pl.add(nil, pass, parsed)
}

func (pl *Pipeline) add(path []string, pass Pass, options []option) error {
	on := moduleOp
	if len(path) > 0 {
		on = path[len(path)-1]
	}
	switch {
	case pass.Instead != "":
	case pass.Anchor == "" && len(path) > 0:
		return fmt.Errorf("pass %q runs on the whole module; take it out of %s(...)", pass.Name, on)
	case pass.Anchor == "" || pass.Anchor == AnyOp || pass.Anchor == on:
	case on == moduleOp && len(path) < maxNesting:
		path = append(slices.Clip(path), pass.Anchor)
	default:
		return fmt.Errorf("pass %q runs on %s, not on %s", pass.Name, pass.Anchor, on)
	}
	run, err := pass.configure(options)
	if err == nil {
		pl.steps = append(pl.steps, step{path, pass.Name, options, run})
	}
	return err
}

// String returns the form that [Parse] reads.
func (pl *Pipeline) String() string {
	steps := make([]string, len(pl.steps))
	for i, s := range pl.steps {
		text := s.name
		if len(s.options) > 0 {
			options := make([]string, len(s.options))
			for j, o := range s.options {
				options[j] = o.String()
			}
			text += "{" + strings.Join(options, " ") + "}"
		}
		for _, anchor := range slices.Backward(s.path) {
			text = anchor + "(" + text + ")"
		}
		steps[i] = text
	}
	return moduleOp + "(" + strings.Join(steps, ",") + ")"
}

// RunOptions adjust [Pipeline.Run]. The zero value verifies after each pass and is silent.
type RunOptions struct {
	// SkipVerify verifies the module only after the last pass.
	SkipVerify bool

	// Dump receives the IR around the passes that DumpBefore and DumpAfter accept,
	// printed with Print. Either may be nil.
	Dump                  io.Writer
	DumpBefore, DumpAfter func(pass string) bool
	// OnlyChanged leaves out the dump after a pass that changed nothing.
	OnlyChanged bool
	// OnFailure dumps the IR, in the generic form, that a pass leaves when it or the verification after it fails.
	OnFailure bool
	Print     ir.PrintOptions

	// Timing, if set, is told how long each pass took, and each verification.
	Timing func(name string, elapsed time.Duration)
}

// Run runs the passes on m, which must verify, and stops at the first error. A
// nested pass has run on all of its ops before the next pass starts.
func (pl *Pipeline) Run(ctx context.Context, m *ir.Module, opts RunOptions) error {
	for _, s := range pl.steps {
		if err := s.checkPath(m.Context()); err != nil {
			return err
		}
	}
	for i, s := range pl.steps {
		if err := s.apply(ctx, m, &opts); err != nil {
			return err
		}
		if opts.SkipVerify && i < len(pl.steps)-1 {
			continue
		}
		start := time.Now()
		if err := m.Verify(); err != nil {
			opts.dumpFailed(s.name, m.Op())
			if located, ok := errors.AsType[*ir.Error](err); ok {
				located.Notes = append(located.Notes, ir.Note{Message: fmt.Sprintf("the module does not verify after pass %q", s.name)})
			}
			return err
		}
		opts.time("verify", time.Since(start))
	}
	return nil
}

// checkPath refuses anchors that would otherwise match nothing, without a word.
func (s *step) checkPath(c *ir.Context) error {
	reg := c.Registry()
	for _, anchor := range s.path {
		def := reg.Def(anchor)
		switch {
		case anchor == AnyOp, def == nil && c.AllowUnregistered && reg.DialectOf(anchor) == nil:
		case def == nil:
			var isolated []string
			for _, d := range reg.Dialects() {
				for _, def := range d.Ops {
					if def.Traits&ir.Isolated != 0 {
						isolated = append(isolated, def.Name)
					}
				}
			}
			return fmt.Errorf("the pass pipeline nests in unknown op %q; passes can run on %s", anchor, strings.Join(isolated, ", "))
		case def.Traits&ir.Isolated == 0:
			return fmt.Errorf("the pass pipeline nests in %s, whose regions may use outer values; nest in an isolated op such as func.func", anchor)
		}
	}
	return nil
}

func (s *step) apply(ctx context.Context, m *ir.Module, opts *RunOptions) error {
	before := opts.Dump != nil && opts.DumpBefore != nil && opts.DumpBefore(s.name)
	after := opts.Dump != nil && opts.DumpAfter != nil && opts.DumpAfter(s.name)
	var elapsed time.Duration
	for _, op := range s.targets(m) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if before {
			opts.dump("Before", s.name, op)
		}
		changed := func() bool { return true }
		if after && opts.OnlyChanged {
			changed = watch(op)
		}
		start := time.Now()
		if err := s.runOn(ctx, op); err != nil {
			opts.dumpFailed(s.name, op)
			return err
		}
		elapsed += time.Since(start)
		if after && changed() {
			opts.dump("After", s.name, op)
		}
	}
	opts.time(s.name, elapsed)
	return nil
}

func (s *step) targets(m *ir.Module) []ir.Op {
	ops := []ir.Op{m.Op()}
	for _, anchor := range s.path {
		var inner []ir.Op
		for _, parent := range ops {
			for _, r := range parent.Regions() {
				for _, b := range r.Blocks() {
					for op := range b.Ops() {
						if op.Name() == anchor || anchor == AnyOp && op.Is(ir.Isolated) {
							inner = append(inner, op)
						}
					}
				}
			}
		}
		ops = inner
	}
	return ops
}

func (s *step) runOn(ctx context.Context, op ir.Op) (err error) {
	m, loc := op.Module(), op.Loc()
	defer ir.Recover(&err, s.name, &op)
	err = s.run(ctx, op)
	if _, located := errors.AsType[*ir.Error](err); err != nil && !located {
		return m.Errorf(loc, "%s: %w", s.name, err)
	}
	return err
}

// watch returns a function that reports whether op has changed since.
func watch(op ir.Op) func() bool {
	var h maphash.Hash
	sum := func() uint64 {
		h.Reset()
		_ = op.Fprint(&h, ir.PrintOptions{Generic: true}) // a Hash never fails to write
		return h.Sum64()
	}
	old := sum()
	return func() bool { return sum() != old }
}

// dump ignores write errors: a closed log must not fail the compilation.
func (o *RunOptions) dump(when, pass string, op ir.Op) {
	fmt.Fprintf(o.Dump, "// -----// IR Dump %s %s //----- //\n", when, pass)
	_ = op.Fprint(o.Dump, o.Print)
	fmt.Fprintln(o.Dump)
}

func (o RunOptions) dumpFailed(pass string, op ir.Op) {
	if o.Print.Generic = true; o.OnFailure && o.Dump != nil && op.Valid() {
		o.dump("After", pass+" Failed", op)
	}
}

func (o *RunOptions) time(name string, elapsed time.Duration) {
	if o.Timing != nil {
		o.Timing(name, elapsed)
	}
}
