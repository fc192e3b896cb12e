// Package annotate applies --mesh and --shard to a program.
package annotate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/transform"
)

// Apply replaces the mesh of m, unless grid is nil, and then overrides the shardings that shards select.
func Apply(ctx context.Context, m *ir.Module, grid *sdy.Mesh, shards []string) error {
	if grid == nil && len(shards) == 0 {
		return nil
	} else if sdy.IsPerDevice(m.Op()) {
		return m.Errorf(m.Op().Loc(), "this is a per-device program already; annotate the global one")
	}
	if err := hlosharding.Import(ctx, m); err != nil {
		return err
	}
	transform.LiftInlinedMeshes(m)
	meshes := sdy.GridMeshes(m)
	if grid != nil {
		// It may belong to another Context.
		mesh, err := sdy.NewMesh(m.Context(), grid.Axes(), grid.DeviceIDs())
		if err != nil || len(mesh.Axes()) == 0 {
			return &ir.Error{Message: "--mesh needs at least one axis, as in data=2,model=4"}
		}
		if meshes, err = replaceMesh(m, meshes, mesh); err != nil {
			return err
		}
	}
	if err := overrideShardings(m, meshes, shards); err != nil || grid == nil {
		return err
	}
	if misfit, ok := errors.AsType[*ir.Error](m.Verify()); ok {
		misfit.Notes = append(misfit.Notes, ir.Note{Message: "the program's own shardings must fit --mesh: " +
			"override this one with --shard, or keep its axes in the mesh (an axis of size 1 splits nothing)"})
		return misfit
	}
	transform.LiftInlinedMeshes(m) // merges the meshes that have become equal
	return nil
}

// replaceMesh puts mesh in the place of those old ones whose axes it has, or of
// all if there are none such. It returns the meshes with the new one first.
func replaceMesh(m *ir.Module, old []sdy.MeshOp, mesh *sdy.Mesh) ([]sdy.MeshOp, error) {
	var replaced, kept []sdy.MeshOp
	devices := sdy.DevicesOf(m.Op())
	if devices.MeshSpansReplicas {
		devices.Replicas = 1
	}
	for _, def := range old {
		if slices.ContainsFunc(def.Mesh().Axes(), func(a sdy.MeshAxis) bool { return mesh.AxisIndex(a.Name) < 0 }) {
			kept = append(kept, def)
		} else {
			replaced = append(replaced, def)
		}
	}
	if len(replaced) == 0 {
		replaced, kept = kept, nil
	}
	for _, def := range replaced {
		if def.Mesh() == mesh || slices.Equal(def.Mesh().Axes(), mesh.Axes()) && mesh.DeviceIDs() == nil {
			continue // and so keeps its order of devices
		} else if manual := manualOn(m, def.Mesh()); manual.Valid() {
			return nil, manual.Errorf("its body is written for the devices of mesh @%s, which --mesh therefore cannot change; "+
				"lower the program again on the new mesh", def.SymbolName())
		}
		def.SetAttr("mesh", mesh)
	}
	if len(replaced) == 0 {
		b := ir.NewBuilder(ir.AtStart(m.Body()), m.Op().Loc())
		replaced = []sdy.MeshOp{sdy.DefineMesh(b, m.Op().FreshSymbolName("mesh"), mesh)}
	}
	if m.Op().Attr(sdy.NumPartitionsAttr) != nil {
		sdy.SetDeviceCounts(m, devices.Replicas, mesh.NumDevices())
	}
	return append(replaced, kept...), nil
}

// manualOn returns a manual computation on mesh, if m has one.
func manualOn(m *ir.Module, mesh *sdy.Mesh) ir.Op {
	for op := range m.Op().Walk() {
		if manual, ok := ir.As[sdy.ManualComputationOp](op); ok && manual.Mesh() == mesh && len(manual.ManualAxes()) > 0 {
			return op
		}
	}
	return ir.Op{}
}

func overrideShardings(m *ir.Module, meshes []sdy.MeshOp, shards []string) error {
	var entries []fn.FuncOp
	if main, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol("main")); ok {
		entries = append(entries, main)
	} else {
		entries = slices.DeleteFunc(slices.Collect(fn.Funcs(m)), func(f fn.FuncOp) bool { return !f.Public() })
	}
	var ports []signature.Port
	var shardings []*sdy.Sharding
	for _, f := range entries {
		for _, p := range signature.Ports(f) {
			ports, shardings = append(ports, p), append(shardings, p.Sharding())
		}
	}
	selected := make([]bool, len(ports))
	for _, text := range shards {
		selector, s, err := parseShardFlag(m.Context(), text, meshes)
		if err != nil {
			return &ir.Error{Message: fmt.Sprintf("--shard %q: %v", text, err)}
		}
		matched := false
		for i, p := range ports {
			if !Selects(selector, p) {
				continue
			}
			if t, ok := p.TypeIn(p.Func.Type()).(*ir.TensorType); !ok || !t.Ranked() {
				return p.Errorf("is a %v, which --shard %q cannot split", p.TypeIn(p.Func.Type()), text)
			} else if t.Rank() != s.Rank() {
				return p.Errorf("is a %v of rank %d, but --shard %q is for rank %d; give one entry for each dimension", t, t.Rank(), text, s.Rank())
			}
			shardings[i], selected[i], matched = s, true, true
		}
		if !matched {
			return unmatched(m, selector, ports)
		}
	}
	for _, f := range entries {
		n := len(signature.Ports(f))
		for arg, result := range Donations(f) {
			if at := len(f.Type().Inputs()) + result; result >= 0 && selected[arg] && !selected[at] {
				shardings[at] = shardings[arg]
			}
		}
		signature.SetShardings(f, shardings[:n])
		shardings, selected = shardings[n:], selected[n:]
	}
	return nil
}

// Donations returns for each argument of f the result that takes its buffer, or -1.
// A donor that names no result gets the first free one of its type.
func Donations(f fn.FuncOp) []int {
	args, results := f.Type().Inputs(), f.Type().Results()
	takers, taken := slices.Repeat([]int{-1}, len(args)), make([]bool, len(results))
	for i := range args {
		if r, ok := signature.AliasedResult(f, i); ok {
			takers[i], taken[r] = r, true
		}
	}
	free := map[ir.Type][]int{}
	for i, t := range results {
		if !taken[i] {
			free[t] = append(free[t], i)
		}
	}
	for i, t := range args {
		if takers[i] < 0 && f.ArgAttrs(i).Get("jax.buffer_donor") != nil && len(free[t]) > 0 {
			takers[i], free[t] = free[t][0], free[t][1:]
		}
	}
	return takers
}

// unmatched says what a selector could have been.
func unmatched(m *ir.Module, selector string, ports []signature.Port) error {
	var args, results int
	var argNames, names []string
	for _, p := range ports {
		if p.Result {
			results = max(results, p.Index+1)
		} else {
			args = max(args, p.Index+1)
		}
		if name := p.Name(); name != "" {
			if names = append(names, name); !p.Result {
				argNames = append(argNames, name)
			}
		}
	}
	const shown = 6
	var hint string
	if nearest := ir.Nearest(selector, slices.Values(names)); isPositional(selector) {
		hint = fmt.Sprintf("argN and resultN count from 0, and N must be below %d for an argument and %d for a result", args, results)
	} else if len(argNames) == 0 {
		hint = "the arguments have no names, which JAX gives only with as_text(debug_info=True); use that, or argN and resultN"
	} else if nearest != "" {
		hint = "did you mean " + nearest + "?"
	} else if hint = "the names are " + strings.Join(names[:min(len(names), shown)], ", "); len(names) > shown {
		hint += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	loc := m.Op().Loc()
	if len(ports) > 0 {
		loc = ports[0].Func.Loc()
	}
	return m.Errorf(loc, "the --shard selector %q matches no argument or result; %s", selector, hint)
}
