package spmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// follow makes a change as a user would, and returns the totals after it.
func follow(t *testing.T, m *ir.Module, change spmd.Change, opts spmd.Options) spmd.Totals {
	m = m.Clone()
	var constraints []ir.Op
	for op := range m.Op().Walk() {
		if _, ok := ir.As[sdy.ShardingConstraintOp](op); ok && change.Delete != nil {
			frame := m.Written(op.Loc()).Frame()
			if m.Position(op.Loc()).Line == change.Delete.Line || fmt.Sprint(frame.File, ":", frame.Line) == change.Delete.Source {
				constraints = append(constraints, op)
			}
		}
	}
	require.Equal(t, change.Delete != nil, len(constraints) > 0)
	for _, op := range constraints {
		op.ReplaceWith(op.Operand(0))
	}
	require.NoError(t, spmd.Annotate(t.Context(), m, spmd.Annotations{Shards: change.Shard}))
	e, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{Options: opts})
	require.NoError(t, err)
	return e.Totals
}

func TestAdviceSavesWhatItPromises(t *testing.T) {
	paths, err := filepath.Glob("testdata/models/*.mlir")
	require.NoError(t, err)
	machine, err := cost.NamedMachine("h100")
	require.NoError(t, err)
	kinds := map[string]bool{}
	for i, path := range append(paths, "../../docs/examples/mlp.mlir") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		if len(text) > 24<<10 {
			continue
		}
		m, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Name: path, Text: string(text)})
		require.NoError(t, err)
		var opts spmd.Options
		if i%2 == 1 && len(text) < 8<<10 { // a plan for a machine takes longer
			opts.Machine = machine
		}
		e, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{Options: opts, Advice: true})
		require.NoError(t, err, path)
		var held int64
		for _, kind := range e.Memory.ByKind {
			held += kind.Bytes
		}
		require.Equal(t, e.Totals.Memory, held, path)
		for _, a := range e.Advice {
			kinds[fmt.Sprint(a.Kind, " ", a.Delete != nil)] = true
			now, then, s := e.Totals, follow(t, m, a.Change, opts), a.Saving
			require.InDelta(t, s.Bytes, now.Bytes-then.Bytes, 1e-3, "%s: %+v", path, a)
			require.InDelta(t, s.Flops, now.Flops-then.Flops, 1e-3, "%s: %+v", path, a)
			require.InDelta(t, s.Seconds, now.Seconds-then.Seconds, 1e-12, "%s: %+v", path, a)
			require.Equal(t, s.Memory, now.Memory-then.Memory, "%s: %+v", path, a)
			require.Positive(t, max(s.Bytes, s.Flops, s.Seconds, float64(s.Memory)), "%s: %+v", path, a)
		}
	}
	require.Equal(t, map[string]bool{"idle_axis false": true, "replicated false": true, "annotation false": true, "annotation true": true}, kinds)
}
