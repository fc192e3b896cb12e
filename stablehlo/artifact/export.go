package artifact

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/jaxexport"
	"github.com/shardwright/shardwright/stablehlo/vhlo"
)

// A Port ties an argument or a result of @main to its description in the export.
type Port struct {
	ir.Param
	*jaxexport.Value
}

// Ports returns the @main of an export, and those of its arguments and results that the export describes.
func (a *Artifact) Ports() (fn.FuncOp, []Port, error) {
	m, e := a.Module, a.Export
	main, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol("main"))
	if e == nil {
		return main, nil, errors.New("the input is not a JAX export; save one with jax.export.export(f)(...).serialize()")
	} else if !ok || len(main.Type().Inputs()) < len(e.Kept) || len(main.Type().Results()) < len(e.Results) {
		return main, nil, m.Errorf(m.Op().Loc(), "the export describes a @main of %d arguments and %d results, which its module lacks", len(e.Kept), len(e.Results))
	}
	var ports []Port
	for i, kept := range e.Kept {
		ports = append(ports, Port{ir.Param{Index: len(main.Type().Inputs()) - len(e.Kept) + i}, &e.Args[kept]})
	}
	for i := range e.Results {
		ports = append(ports, Port{ir.Param{Result: true, Index: len(main.Type().Results()) - len(e.Results) + i}, &e.Results[i]})
	}
	return main, ports, nil
}

// tensorIn is the type of p in main. It is nil unless that is a tensor with the dimensions that the export lists.
func (p Port) tensorIn(main fn.FuncOp) *ir.TensorType {
	types := main.Type().Inputs()
	if p.Result {
		types = main.Type().Results()
	}
	t, _ := types[p.Index].(*ir.TensorType)
	if t == nil || t.Rank() < len(p.Shape) {
		return nil
	}
	return t
}

// WriteExport writes a.Export around a.Module, as a portable artifact for target, so that
// jax.export.deserialize loads it. @main must still have the signature that the export describes.
func (a *Artifact) WriteExport(w io.Writer, target vhlo.Version) error {
	main, ports, err := a.Ports()
	if err != nil {
		return err
	}
	for _, p := range ports {
		t := p.tensorIn(main)
		for d, dim := range p.Shape {
			if size, err := strconv.ParseInt(dim, 10, 64); t == nil || err == nil && size != t.Dim(d) {
				return main.Errorf("JAX would call it with the shape [%s] for %s, which it no longer has; "+
					"write the global signature, and shard only dimensions that divide", strings.Join(p.Shape, ", "), p.Name)
			}
		}
	}
	var module strings.Builder
	module.Grow(len(a.Export.Module) + 1<<20) // large constants take as much room as before
	if err := vhlo.Write(&module, a.Module, target); err != nil {
		return err
	}
	e := *a.Export
	e.Module = module.String()
	return e.Write(w)
}
