package interp

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// runParallel runs a grid of functions, with the operands and results of each in turn.
func (c *compiler) runParallel(op ir.Op) action {
	compile := func(names []string) (bodies []*block) {
		for _, name := range names {
			bodies = append(bodies, c.callee(op, name))
		}
		return bodies
	}
	rows := prop.List(op.Props().Get("programs"), prop.SymbolNames)
	g, bodies, feeders := Grid{int64(len(rows)), int64(len(rows[0]))}, compile(slices.Concat(rows...)), compile(prop.SymbolNames(op.Props().Get("infeed")))
	must(g.verify())
	return func(d *Device, in, out tensors) {
		if d.net.nested {
			kernel.Failf("it cannot run inside another")
		}
		queue := make([]tensors, len(feeders))
		for i, feeder := range feeders {
			queue[i] = make(tensors, len(feeder.results))
			feeder.run(d, nil, queue[i])
		}
		var types []leaf
		for _, b := range bodies {
			types = append(types, b.argTypes...)
		}
		must(conform("operand", in, types))
		args := make([]tensors, len(bodies))
		for i, b := range bodies {
			args[i], in = in[:len(b.args)], in[len(b.args):]
		}
		n := newNetwork(d.env.Ctx, d.net.program, queue)
		n.nested = true
		results, err := n.launch(g, d.env.Left, bodies, args)
		must(err)
		if all := slices.Concat(results...); copy(out, all) != max(len(out), len(all)) {
			kernel.Failf("its programs give %d results instead of %d", len(all), len(out))
		}
	}
}
