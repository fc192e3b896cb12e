package spmd

import (
	"strconv"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A port is an argument or a result of a function.
type port struct {
	f fn.FuncOp
	ir.Param
}

// portsOf lists the arguments of f, and then its results.
func portsOf(f fn.FuncOp) []port {
	var ports []port
	for i := range f.Type().Inputs() {
		ports = append(ports, port{f, ir.Param{Index: i}})
	}
	for i := range f.Type().Results() {
		ports = append(ports, port{f, ir.Param{Result: true, Index: i}})
	}
	return ports
}

// setPortShardings gives each of portsOf(f) a sharding, or none for nil.
func setPortShardings(f fn.FuncOp, shardings []*sdy.Sharding) {
	args := len(f.Type().Inputs())
	sdy.SetArgShardings(f.Op, shardings[:args])
	sdy.SetFuncResultShardings(f.Op, shardings[args:])
}

// selector returns argN or resultN.
func (p port) selector() string {
	if p.Result {
		return "result" + strconv.Itoa(p.Index)
	}
	return "arg" + strconv.Itoa(p.Index)
}

// name returns what JAX calls p, such as params['w1'], or "".
func (p port) name() string {
	if !p.Result {
		return p.f.Module().Written(p.loc()).Name()
	} else if info, ok := p.f.ResultAttrs(p.Index).Get("jax.result_info").(*ir.StringAttr); ok {
		return info.Value()
	}
	return ""
}

// String returns the selector and any name, for a message.
func (p port) String() string {
	if name := p.name(); name != "" && name != "result" {
		return p.selector() + " (" + name + ")"
	}
	return p.selector()
}

func (p port) loc() ir.Loc {
	if p.Result || !p.f.Entry().Valid() {
		return p.f.Loc()
	}
	return p.f.Entry().Arg(p.Index).Loc()
}

// errorf returns an error at p, whose message starts with p.
func (p port) errorf(format string, args ...any) *ir.Error {
	return p.f.Module().Errorf(p.loc(), "%v "+format, append([]any{p}, args...)...)
}

// typeIn returns the type of p in a signature of its function.
func (p port) typeIn(t *ir.FuncType) ir.Type {
	if p.Result {
		return t.Results()[p.Index]
	}
	return t.Inputs()[p.Index]
}

func (p port) sharding() *sdy.Sharding {
	if p.Result {
		return sdy.FuncResultSharding(p.f.Op, p.Index)
	}
	return sdy.FuncArgSharding(p.f.Op, p.Index)
}
