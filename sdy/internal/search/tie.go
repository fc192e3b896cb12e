package search

import (
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/signature"
)

// A Tie says which arguments and results must share a sharding, besides the donated ones.
type Tie string

const (
	// ByDonation ties no others.
	ByDonation Tie = ""
	// ByName ties each result to the argument of its type whose JAX name ends as its own does.
	ByName Tie = "name"
	// ByPosition ties the nth result of a type to the nth argument of that type.
	ByPosition Tie = "position"
)

// tiesOf returns the argument that each tied result of f goes with.
func tiesOf(f fn.FuncOp, how Tie) map[int]int {
	ports, args := signature.Ports(f), len(f.Type().Inputs())
	ties, taken := map[int]int{}, make([]bool, args)
	for i := range args {
		if r, ok := signature.AliasedResult(f, i); ok {
			ties[r], taken[i] = i, true
		}
	}
	// match gives each free result the first free argument that is eligible and has its type and key.
	match := func(eligible func(arg int) bool, keyOf func(signature.Port) (string, bool)) {
		type key struct {
			ir.Type
			name string
		}
		waiting := map[key][]int{}
		for _, p := range ports {
			name, ok := keyOf(p)
			k := key{p.TypeIn(f.Type()), name}
			if _, tied := ties[p.Index]; ok && p.Result && !tied && len(waiting[k]) > 0 {
				ties[p.Index], taken[waiting[k][0]], waiting[k] = waiting[k][0], true, waiting[k][1:]
			} else if ok && !p.Result && !taken[p.Index] && eligible(p.Index) {
				waiting[k] = append(waiting[k], p.Index)
			}
		}
	}
	donated := func(arg int) bool { return signature.IsDonated(f, arg) }
	for dropped := range 3 { // result[0]['w'] is params['w']: leading parts differ
		match(func(arg int) bool { return donated(arg) || how == ByName }, func(p signature.Port) (string, bool) {
			if p.Result {
				return pathOf(p.Name(), dropped)
			}
			return pathOf(p.Name(), 0)
		})
	}
	match(func(arg int) bool { return donated(arg) || how == ByPosition }, func(signature.Port) (string, bool) { return "", true })
	return ties
}

// pathOf returns a JAX name without its root and so many further parts, and whether anything is left.
func pathOf(name string, dropped int) (string, bool) {
	for i := 0; i <= dropped && name != ""; i++ {
		at := strings.IndexAny(name[1:], "[.")
		if at < 0 {
			return "", false
		}
		name = name[at+1:]
	}
	return name, name != ""
}
