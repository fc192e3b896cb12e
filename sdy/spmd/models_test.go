package spmd_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

var update = flag.Bool("update", false, "record the cost of today's plans in testdata/models/costs.json")

// A planCost is for one device. Flops count too, as a plan that splits nothing moves nothing.
type planCost struct {
	Bytes float64 `json:"bytes"`
	Flops float64 `json:"flops"`
}

// A fault in planning leaves values right, so only the cost of real programs shows it.
func TestPlansGetNoWorse(t *testing.T) {
	const record = "testdata/models/costs.json"
	recorded, now := map[string]planCost{}, map[string]planCost{}
	if !*update {
		text, err := os.ReadFile(record)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &recorded))
	}
	paths, err := filepath.Glob("testdata/models/*.mlir")
	require.NoError(t, err)
	dialects := spmd.Registry()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		c := ir.NewContext(dialects)
		c.AllowUnregistered = true
		m, err := ir.Parse(c, ir.Source{Name: path, Text: string(text)})
		require.NoError(t, err)
		e, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{})
		require.NoError(t, err)
		now[filepath.Base(path)] = planCost{e.Totals.Bytes, e.Totals.Flops}
	}
	if *update {
		text, err := json.MarshalIndent(now, "", "  ")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(record, append(text, '\n'), 0o666))
		return
	}
	const remedy = "; if that is meant, run go test ./sdy/spmd -run Plans -update"
	require.Len(t, now, len(recorded), "the programs have changed"+remedy)
	for name, cost := range now {
		assert.LessOrEqual(t, cost.Bytes, recorded[name].Bytes*(1+1e-9), "%s moves more bytes"+remedy, name)
		assert.LessOrEqual(t, cost.Flops, recorded[name].Flops*1.02, "%s takes more flops"+remedy, name)
	}
}
