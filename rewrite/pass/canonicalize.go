package pass

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// Canonicalize returns the pass that runs [rewrite.Greedy] with the patterns that the
// dialects bring, and with more, which may be nil. It asks for them only when it first runs.
func Canonicalize(more func() []rewrite.Pattern) Pass {
	return Pass{
		Name:    "canonicalize",
		Summary: "Fold ops, erase dead ones and apply the dialects' simplifications",
		Anchor:  AnyOp,
		Options: func(fs *flag.FlagSet) Func {
			c := &canonicalizer{more: more, regions: "normal"}
			fs.IntVar(&c.budget, "max-num-rewrites", 0, "fail after this many rewrites; 0 allows 10,000 plus 16 for each op")
			fs.IntVar(&c.sweeps, "max-iterations", 0, "stop after this many sweeps over the ops; 0 goes on until nothing changes")
			fs.BoolVar(&c.mustSettle, "test-convergence", false, "fail if max-iterations stops it early")
			fs.BoolVar(&c.topDown, "top-down", true, "start each sweep at the first op, not the last")
			fs.Var(&c.regions, "region-simplify", "`LEVEL` disabled keeps needless blocks and the values that are only passed around; normal and aggressive do not")
			fs.StringVar(&c.disabled, "disable-patterns", "", "leave out these comma-separated `PATTERNS`, named as by --trace-patterns")
			fs.StringVar(&c.enabled, "enable-patterns", "", "apply only these comma-separated `PATTERNS`")
			return c.run
		},
	}
}

type canonicalizer struct {
	more                func() []rewrite.Pattern
	budget, sweeps      int
	mustSettle, topDown bool
	regions             level
	disabled, enabled   string

	last atomic.Pointer[patternSet]
}

type patternSet struct {
	*rewrite.Set
	registry *ir.Registry
}

type level string

func (l *level) String() string { return string(*l) }

func (l *level) Set(text string) error {
	// Until MLIR 19 the option was a boolean.
	if !slices.Contains([]string{"disabled", "normal", "aggressive", "false", "true"}, text) {
		return errors.New("it must be disabled, normal or aggressive")
	}
	*l = level(text)
	return nil
}

func (c *canonicalizer) run(ctx context.Context, root ir.Op) error {
	if c.budget < -1 || c.sweeps < -1 { // MLIR spells "no limit" -1
		return errors.New("max-num-rewrites and max-iterations cannot be negative")
	}
	set, err := c.patterns(root.Context().Registry())
	if err != nil {
		return err
	}
	err = rewrite.Greedy(ctx, root, set, rewrite.GreedyOptions{
		Budget: max(0, c.budget), Sweeps: max(0, c.sweeps), BottomUp: !c.topDown, KeepBlocks: c.regions == "disabled" || c.regions == "false",
	})
	if errors.Is(err, rewrite.ErrUnsettled) && !c.mustSettle {
		return nil
	}
	return err
}

func (c *canonicalizer) patterns(reg *ir.Registry) (*rewrite.Set, error) {
	if last := c.last.Load(); last != nil && last.registry == reg {
		return last.Set, nil
	}
	patterns := rewrite.Canonical(reg)
	if c.more != nil {
		patterns = append(patterns, c.more()...)
	}
	var names []string
	for _, p := range patterns {
		names = append(names, p.Name)
	}
	comma := func(r rune) bool { return r == ',' }
	disabled, enabled := strings.FieldsFunc(c.disabled, comma), strings.FieldsFunc(c.enabled, comma)
	for _, name := range slices.Concat(disabled, enabled) {
		if near := ir.Nearest(name, slices.Values(names)); near == "" {
			return nil, fmt.Errorf("there is no pattern %q; --trace-patterns shows the names of those that fire", name)
		} else if near != name {
			return nil, fmt.Errorf("there is no pattern %q; did you mean %q?", name, near)
		}
	}
	set := rewrite.NewSet(slices.DeleteFunc(patterns, func(p rewrite.Pattern) bool {
		return slices.Contains(disabled, p.Name) || len(enabled) > 0 && !slices.Contains(enabled, p.Name)
	})...)
	c.last.Store(&patternSet{set, reg})
	return set, nil
}
