// Package filecheck matches text against the CHECK directives of a test file,
// in the language of LLVM's FileCheck.
//
// Regular expressions are POSIX extended and match leftmost-longest; unlike
// LLVM's, they step over UTF-8 characters instead of bytes.
package filecheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// namedText is a text and the name that diagnostics give it.
type namedText struct {
	Name, Text string
}

// options mirror FileCheck's flags. The zero value is FileCheck's default.
type options struct {
	Prefixes            []string // default CHECK
	CommentPrefixes     []string // default COM and RUN
	ImplicitNot         []string // patterns forbidden between any two matches
	Defines             []string // NAME=TEXT, or #NAME=EXPRESSION for a number
	StrictWhitespace    bool     // a run of blanks is not the same as one space
	MatchFullLines      bool     // a positive match must cover a whole line
	IgnoreCase          bool
	AllowUnusedPrefixes bool
	ScopeVariables      bool // each LABEL forgets the variables whose names lack a leading $

	// Matched, if set, is given a remark for each directive that holds, with a note at its match.
	Matched func(*Diagnostic)
}

// A checkFile holds the directives of one file. It is immutable.
type checkFile struct {
	opts     options
	steps    []step
	defined  variables // from options.Defines
	warnings []*Diagnostic
}

// A step is one ordered directive and the DAG and NOT directives before it.
type step struct {
	before []*directive
	main   *directive // nil stands for the end of the input
}

// parseChecks reads the directives in file. A fault in the file is a [*Diagnostic].
func parseChecks(file namedText, opts options) (*checkFile, error) {
	defaultPrefix := len(opts.Prefixes) == 0
	if defaultPrefix {
		opts.Prefixes = []string{"CHECK"}
	}
	if len(opts.CommentPrefixes) == 0 {
		opts.CommentPrefixes = []string{"COM", "RUN"}
	}
	if err := validatePrefixes(slices.Concat(opts.Prefixes, opts.CommentPrefixes)); err != nil {
		return nil, err
	}
	p := &parser{opts: opts, formats: map[string]format{}, texts: map[string]bool{}}
	c := &checkFile{opts: opts}
	var err error
	if c.defined, err = p.defines(); err != nil {
		return nil, err
	}
	var implicit []*directive
	for _, text := range opts.ImplicitNot {
		buf := newBuffer(namedText{"--implicit-check-not", text}, true)
		d := &directive{name: "implicit NOT", kind: kindNot, buf: buf}
		if err := p.pattern(d, text); err != nil {
			return nil, err
		}
		implicit = append(implicit, d)
	}
	buf := newBuffer(file, opts.StrictWhitespace)
	directives, err := p.scan(buf)
	if err != nil {
		return nil, err
	}
	c.warnings = p.warnings
	if c.steps, err = group(directives, implicit); err != nil {
		return nil, err
	}
	if defaultPrefix && len(implicit) > 0 || opts.AllowUnusedPrefixes && len(directives) > 0 {
		return c, nil
	}
	for _, prefix := range opts.Prefixes {
		if !slices.ContainsFunc(directives, func(d *directive) bool { return d.prefix == prefix }) {
			d := buf.errorf(0, "no directive has the prefix %s; add a '%s:' line or change --check-prefixes", prefix, prefix)
			d.Notes = c.warnings
			return nil, d
		}
	}
	return c, nil
}

func validatePrefixes(prefixes []string) error {
	for i, prefix := range prefixes {
		if prefix == "" || span(prefix, isWordByte) < len(prefix) {
			return fmt.Errorf("prefix %q must be made of letters, digits, '-' and '_'", prefix)
		}
		if slices.Contains(prefixes[:i], prefix) {
			return fmt.Errorf("prefix %q is given twice among the check and comment prefixes", prefix)
		}
	}
	return nil
}

func group(directives, implicit []*directive) ([]step, error) {
	var steps []step
	before := slices.Clone(implicit)
	for _, d := range directives {
		switch d.kind {
		case kindDAG, kindNot:
			before = append(before, d)
			continue
		case kindNext, kindSame, kindEmpty:
			if len(steps) == 0 {
				return nil, d.errorf("there is no earlier match to follow; start with '%s:'", d.prefix)
			}
		}
		steps = append(steps, step{before, d})
		before = slices.Clone(implicit)
	}
	if len(before) > 0 {
		steps = append(steps, step{before: before})
	}
	return steps, nil
}

// Warnings lists the lines that look like mistyped directives, and so check nothing.
func (c *checkFile) Warnings() []*Diagnostic { return slices.Clone(c.warnings) }

// Match returns nil if input satisfies the directives. Otherwise it returns
// one [*Diagnostic] for each LABEL block that fails, joined, or ctx's error.
func (c *checkFile) Match(ctx context.Context, input namedText) error {
	m := &matcher{ctx: ctx, in: newBuffer(input, c.opts.StrictWhitespace), vars: c.defined.clone(), matched: c.opts.Matched}
	var failures []error
	for steps, from := c.steps, 0; len(steps) > 0; {
		// Labels are found first, so that a failure stays inside its block.
		n, to := len(steps), len(m.in.text)
		if i := slices.IndexFunc(steps, step.isLabel); i >= 0 {
			label, err := m.require(steps[i].main, region{from, to})
			if err != nil {
				failures = append(failures, err)
				break
			}
			n, to = i+1, label.end
		}
		if c.opts.ScopeVariables && len(steps) < len(c.steps) {
			m.vars.forgetLocals()
		}
		if err := m.block(steps[:n], region{from, to}); err != nil {
			failures = append(failures, err)
		}
		steps, from = steps[n:], to
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.Join(failures...)
}

func (s step) isLabel() bool { return s.main != nil && s.main.kind == kindLabel }
