package spmd

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/annotate"
)

// Annotations override those of a program, as the flags --mesh and --shard do.
type Annotations struct {
	// Mesh, unless it is nil, replaces the program's mesh. Shardings that stay in
	// the program then refer to the new axes of the same names.
	Mesh *sdy.Mesh
	// Shards have the form "SELECTOR=data+model,_,?", and later ones win. A selector
	// is argN, resultN, or a name in which * stands for any text. Each dimension
	// lists its axes, major to minor, or is _ for none. A final ? leaves it open.
	// One on a donated argument applies to its result too, unless another selects that.
	Shards []string
}

// Annotate applies a to the signature of @main or, in a module without one, of
// every public function. A selector that matches nothing is an error. After an
// error m is fit only for reporting.
func Annotate(ctx context.Context, m *ir.Module, a Annotations) error {
	return guarded("annotate", m, func() error { return annotate.Apply(ctx, m, a.Mesh, a.Shards) })
}

// KeepEntry makes the named function the only entry point of a global program, as the
// flag --func of shardwright partition does. It removes the functions that this one does not need.
func KeepEntry(ctx context.Context, m *ir.Module, name string) error {
	return guarded("func", m, func() error { return annotate.KeepEntry(ctx, m, name) })
}
