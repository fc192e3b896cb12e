// Package signature treats the arguments and results of a function alike.
package signature

import (
	"strconv"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A Port is an argument or a result of a function.
type Port struct {
	Func fn.FuncOp
	ir.Param
}

// Ports lists the arguments of f, and then its results.
func Ports(f fn.FuncOp) []Port {
	var ports []Port
	for i := range f.Type().Inputs() {
		ports = append(ports, Port{Func: f, Param: ir.Param{Index: i}})
	}
	for i := range f.Type().Results() {
		ports = append(ports, Port{Func: f, Param: ir.Param{Result: true, Index: i}})
	}
	return ports
}

// SetShardings gives each of Ports(f) a sharding, or none for nil.
func SetShardings(f fn.FuncOp, shardings []*sdy.Sharding) {
	args := len(f.Type().Inputs())
	sdy.SetArgShardings(f.Op, shardings[:args])
	sdy.SetFuncResultShardings(f.Op, shardings[args:])
}

// Selector returns argN or resultN.
func (p Port) Selector() string {
	if p.Result {
		return "result" + strconv.Itoa(p.Index)
	}
	return "arg" + strconv.Itoa(p.Index)
}

// Name returns what JAX calls p, such as params['w1'], or else an argument's name in the text, or "".
func (p Port) Name() string {
	if !p.Result {
		name := p.Func.Module().Written(p.Loc()).Name()
		if name == "" && p.Func.Entry().Valid() {
			return p.Func.Entry().Arg(p.Index).SourceName()
		}
		return name
	} else if info, ok := p.Func.ResultAttrs(p.Index).Get("jax.result_info").(*ir.StringAttr); ok {
		return info.Value()
	}
	return ""
}

// String returns the selector and any name, for a message.
func (p Port) String() string {
	if name := p.Name(); name != "" && name != "result" {
		return p.Selector() + " (" + name + ")"
	}
	return p.Selector()
}

// Loc is that of the argument, or of the function for a result.
func (p Port) Loc() ir.Loc {
	if p.Result || !p.Func.Entry().Valid() {
		return p.Func.Loc()
	}
	return p.Func.Entry().Arg(p.Index).Loc()
}

// Errorf returns an error at p, whose message starts with p.
func (p Port) Errorf(format string, args ...any) *ir.Error {
	return p.Func.Module().Errorf(p.Loc(), "%v "+format, append([]any{p}, args...)...)
}

// TypeIn returns the type of p in a signature of its function.
func (p Port) TypeIn(t *ir.FuncType) ir.Type {
	if p.Result {
		return t.Results()[p.Index]
	}
	return t.Inputs()[p.Index]
}

// Sharding returns the sharding that the signature gives p, or nil.
func (p Port) Sharding() *sdy.Sharding {
	if p.Result {
		return sdy.FuncResultSharding(p.Func.Op, p.Index)
	}
	return sdy.FuncArgSharding(p.Func.Op, p.Index)
}
