package annotate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/signature"
)

// parseShardFlag reads SELECTOR=data+model,_,? as a sharding on the first mesh that has its axes.
func parseShardFlag(c *ir.Context, text string, meshes []sdy.MeshOp) (selector string, s *sdy.Sharding, err error) {
	at := strings.LastIndexByte(text, '=')
	if at < 0 || strings.TrimSpace(text[:at]) == "" {
		return "", nil, errors.New("expected a selector and the axes of each dimension, such as arg0=data,_")
	}
	var dims []sdy.Dim
	if list := strings.TrimSpace(text[at+1:]); list != "" {
		for entry := range strings.SplitSeq(list, ",") {
			dim, err := parseDimFlag(entry)
			if err != nil {
				return "", nil, err
			}
			dims = append(dims, dim)
		}
	}
	if len(meshes) == 0 {
		return "", nil, errors.New("the program has no mesh; give one with --mesh, such as --mesh data=2,model=4")
	}
	for _, def := range meshes {
		s := sdy.NewSharding(c, sdy.ShardingSpec{Mesh: sdy.MeshRef{Name: def.SymbolName()}, Dims: dims})
		if misfit := s.Verify(def.Mesh(), len(dims)); misfit == nil {
			return strings.TrimSpace(text[:at]), s, nil
		} else if err == nil {
			err = misfit
		}
	}
	return "", nil, err
}

func parseDimFlag(text string) (dim sdy.Dim, err error) {
	names := strings.Split(text, "+")
	for i, name := range names {
		switch name = strings.Trim(name, " \t\"'"); {
		case name == "_" && len(names) == 1:
		case name == "?" && i == len(names)-1:
			dim.Open = true
		case name == "" || name == "_" || name == "?":
			return dim, fmt.Errorf("%q is not a dimension; expected axes such as data+model, _ for none, or a final ? to leave it open", text)
		default:
			dim.Axes = append(dim.Axes, sdy.Axis{Name: name})
		}
	}
	return dim, nil
}

// Flag spells a --shard flag, or returns false if the axes cannot be spelled. An open one leaves every dimension so.
func Flag(selector string, dims [][]sdy.Axis, open bool) (string, bool) {
	entries := make([]string, len(dims))
	for d, axes := range dims {
		var names []string
		for _, a := range axes {
			if names = append(names, a.Name); a.IsSub() || a.Name == "_" || strings.ContainsAny(a.Name, "+,=? \t\"'") {
				return "", false
			}
		}
		if open {
			names = append(names, "?")
		}
		entries[d] = cmp.Or(strings.Join(names, "+"), "_")
	}
	return selector + "=" + strings.Join(entries, ","), true
}

// isPositional reports whether a selector is argN or resultN.
func isPositional(selector string) bool {
	kind := strings.TrimRight(selector, "0123456789")
	return kind != selector && slices.Contains([]string{"arg", "result"}, kind)
}

// Selects reports whether the selector of a --shard flag matches p.
func Selects(selector string, p signature.Port) bool {
	if isPositional(selector) {
		return selector == p.Selector()
	}
	return p.Name() != "" && matchesStars(selector, p.Name())
}

// matchesStars reports whether name is pattern, with any text for each *.
// Unlike in path.Match, the brackets of params['w'] stand for themselves.
func matchesStars(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}
