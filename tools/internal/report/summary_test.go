package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/docs/examples"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/report"
)

func TestSummary(t *testing.T) {
	text, err := examples.Programs.ReadFile("dense.mlir")
	require.NoError(t, err)
	m, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Text: string(text)})
	require.NoError(t, err)
	require.NoError(t, spmd.Partition(t.Context(), m, spmd.Options{}))
	summary := report.Summary(t.Context(), m)
	require.Contains(t, summary, "@main on 2 devices: 1 all_reduce\n  each device receives 24 B,")
}
