package spmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/search"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

type (
	// A SearchResult says what [Search] has found. Its fields are those of its JSON form, in docs/search.md.
	SearchResult = search.Result
	// A SearchLayout is a mesh and a signature on it, with the figures of its plan.
	SearchLayout = search.Layout
	// A SearchPort is an argument or a result.
	SearchPort = search.Port
	// SearchFigures are those of one step on one device.
	SearchFigures = search.Figures
)

// SearchOptions configure [Search]. Options.Machine is required.
type SearchOptions struct {
	Options
	// Annotations has the mesh, if it is given, and shardings that stay fixed.
	Annotations
	// NumDevices lets the search choose a mesh of so many devices. Without either, the program's own mesh is used.
	NumDevices int64
	// IgnoreShardings drops the program's mesh and shardings, and keeps them only for the comparison.
	IgnoreShardings bool
	// Tie is "name" or "position", to give a result the sharding of an argument that is not donated.
	Tie string
	// Alternatives asks for up to so many layouts that need less memory.
	Alternatives int
	// Func names the entry point. By default it is @main, or the only one.
	Func string
	// Progress, if set, is told what the search is at.
	Progress func(stage string)
}

// Search finds the shardings that make a step of m fastest on a machine, within its memory, and
// annotates m with them: a mesh, the signature, and the constraints that pin the plan. m must verify.
// The closed shardings that it has stay. It is an error if no plan fits, and m is then as it was.
func Search(ctx context.Context, m *ir.Module, opts SearchOptions) (result *SearchResult, err error) {
	err = guarded("search", m, func() error {
		planning, err := opts.planOptions()
		if err != nil {
			return err
		} else if opts.Machine == nil {
			return &ir.Error{Message: "a search needs a machine; pass --machine with one of " + strings.Join(cost.MachineNames(), ", ") + ", or a JSON file"}
		} else if tie := search.Tie(opts.Tie); tie != search.ByDonation && tie != search.ByName && tie != search.ByPosition {
			return &ir.Error{Message: fmt.Sprintf("--tie is name or position, not %q", opts.Tie)}
		}
		entry, err := interp.Entry(m, opts.Func)
		if err != nil {
			return err
		} else if !entry.Public() && entry.SymbolName() != "main" {
			return entry.Errorf("@%s is private, so it is not partitioned as an entry point; make it public", entry.SymbolName())
		}
		opts.Rules = rule.NewTable(opts.Rules)
		result, err = search.Run(ctx, m, search.Options{
			Func: entry.SymbolName(), Mesh: opts.Mesh, Devices: opts.NumDevices, Shards: opts.Shards, IgnoreShardings: opts.IgnoreShardings,
			Tie: search.Tie(opts.Tie), Alternatives: opts.Alternatives, Progress: opts.Progress, Plan: planning,
			Graph: func(ctx context.Context, m *ir.Module) (*graph.Graph, error) {
				return newJob(m, opts.Options).inferGraph(ctx)
			},
		})
		return err
	})
	return result, err
}
