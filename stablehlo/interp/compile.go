package interp

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// An action fills out with the results of an op. It may overwrite the entries of
// in, and keeps neither slice. It fails by a panic with a [kernel.Abort].
type action func(d *Device, in, out tensors)

// A slot is the place of one tensor in a frame.
type slot int32

// A stepKind says what an action may do with its operands and results.
type stepKind uint8

const (
	opaque  stepKind = iota // it may keep them, or hand them to other devices
	pure                    // it computes its results from its operands alone
	calling                 // it runs blocks: it takes over a hold on each operand, and leaves one on each result
)

// A step is an op with its attributes decoded.
type step struct {
	op         ir.Op
	act        action // nil for a broadcast that nothing reads
	in, out    []slot
	types      []leaf // of out
	dead       []slot // not read after this step
	lastRead   []slot // the operands among dead that the op's regions do not read
	overwrites []int  // the operands that may become the result, if nothing else holds them
	kind       stepKind
	large      bool
	nested     float64 // the peak of the blocks that it runs
	forks      int64
}

// A block is the entry block of a region, ready to run.
type block struct {
	args, results []slot
	argTypes      []leaf
	steps         []step
	dead          []slot // what the block still holds at its end
	frame         *frameLayout
	isolated      bool    // it runs in a frame of its own, and else in that of its op
	peak          float64 // the most bytes that it holds, with the blocks that it runs
	peakAt        ir.Op
}

// A frameLayout has the slots of a function, with those of the regions in it.
type frameLayout struct{ lives []life }

// A life says after which step of which block a slot is free.
type life struct {
	owner    *block
	last     int
	read     bool
	captured bool // a region of the last step reads it
	bytes    float64
}

type compiler struct {
	*Program
	slots  map[int][]slot // by value id; the results of an identity share its operands'
	funcs  map[ir.Op]*block
	frame  *frameLayout
	tables map[tableKey]*groupTable
	block  *block // that is being filled
	step   *step  // that is being made
}

func newCompiler(p *Program) *compiler {
	return &compiler{Program: p, slots: map[int][]slot{}, funcs: map[ir.Op]*block{}}
}

// function compiles f once. With recursion, the block that it returns is filled in later.
func (c *compiler) function(f fn.FuncOp) *block {
	if !f.Entry().Valid() {
		kernel.Failf("@%s is only declared; it needs a body to run", f.SymbolName())
	}
	b := c.funcs[f.Op]
	if b == nil {
		b = newBlock(f.Entry(), true)
		c.funcs[f.Op] = b
		c.fill(b, f.Entry())
	}
	return c.runs(b)
}

func (c *compiler) callee(op ir.Op, name string) *block {
	f, ok := ir.As[fn.FuncOp](op.LookupSymbol(name))
	if !ok {
		kernel.Failf("there is no function @%s", name)
	}
	return c.function(f)
}

func (c *compiler) region(r ir.Region) *block {
	b := newBlock(r.Entry(), r.Parent().Is(ir.Isolated))
	c.fill(b, r.Entry())
	return c.runs(b)
}

// runs notes that the step that is being made runs b.
func (c *compiler) runs(b *block) *block {
	if c.step != nil {
		c.step.nested = max(c.step.nested, b.peak)
	}
	return b
}

func newBlock(source ir.Block, isolated bool) *block {
	if end := source.Last(); !end.Valid() || !end.Is(ir.Terminator) || len(end.Successors()) > 0 {
		kernel.Failf("cannot run a block that does not end by returning its results")
	}
	return &block{isolated: isolated}
}

func (c *compiler) fill(b *block, source ir.Block) {
	if b.isolated {
		defer func(outer *frameLayout) { c.frame = outer }(c.frame)
		c.frame = &frameLayout{}
	}
	defer func(outer *block, of *step) { c.block, c.step = outer, of }(c.block, c.step)
	b.frame, c.block = c.frame, b
	first := len(c.frame.lives)
	b.args, b.argTypes = c.define(b, source.Args())
	end := source.Last()
	for op := source.First(); op != end; op = op.Next() {
		if !c.forward(op) {
			c.addStep(b, op)
		}
	}
	b.results = c.use(end.Operands()...)
	for s := first; s < len(c.frame.lives); s++ {
		if l := c.frame.lives[s]; l.owner == b && l.last < len(b.steps) {
			b.steps[l.last].dead = append(b.steps[l.last].dead, slot(s))
		} else if l.owner == b {
			b.dead = append(b.dead, slot(s))
		}
	}
	for i := range b.steps {
		b.finish(i)
	}
	b.measure()
}

// finish settles what depends on the steps after step i.
func (b *block) finish(i int) {
	s, lives := &b.steps[i], b.frame.lives
	ends := func(at slot) bool { return lives[at].owner == b && lives[at].last == i && !lives[at].captured }
	switch name := s.op.Name(); {
	case s.kind == calling:
		s.lastRead = slices.DeleteFunc(slices.Clone(s.in), func(at slot) bool { return !ends(at) })
		slices.Sort(s.lastRead)
		s.lastRead = slices.Compact(s.lastRead)
	case s.kind != pure:
	case repeatedScalar(s.op).Valid() && !lives[s.out[0]].read:
		s.act, lives[s.out[0]].bytes = nil, 0
	case isPlainElementwise(s.op):
		for operand, at := range s.in {
			if ends(at) && lives[at].bytes >= kernel.Large {
				s.overwrites = append(s.overwrites, operand)
			}
		}
	case name == "stablehlo.dynamic_update_slice" && ends(s.in[0]) && s.in[0] != s.in[1]:
		s.overwrites = []int{0}
	}
}

// define gives slots to values of b.
func (c *compiler) define(b *block, values []ir.Value) ([]slot, []leaf) {
	slots, types := make([]slot, 0, len(values)), make([]leaf, 0, len(values))
	for _, v := range values {
		first := len(slots)
		for types = appendLeaves(types, v.Type()); len(slots) < len(types); {
			slots = append(slots, slot(len(c.frame.lives)))
			c.frame.lives = append(c.frame.lives, life{owner: b, last: len(b.steps), bytes: types[len(slots)-1].bytes()})
		}
		c.slots[v.ID()] = slots[first:]
	}
	return slots, types
}

// use returns the slots of values, and keeps each alive through the step that its block is at.
func (c *compiler) use(values ...ir.Value) []slot {
	slots := make([]slot, 0, len(values))
	for _, v := range values {
		slots = append(slots, c.slots[v.ID()]...)
	}
	for _, s := range slots {
		l := &c.frame.lives[s]
		l.captured = l.owner != c.block || l.captured && l.last == len(l.owner.steps)
		l.last, l.read = len(l.owner.steps), true
	}
	return slots
}

// forward compiles an op that only regroups its operands, which takes no step.
func (c *compiler) forward(op ir.Op) bool {
	skip := 0
	if element, ok := ir.As[stablehlo.GetTupleElementOp](op); ok {
		skip = len(appendLeaves(nil, op.Operand(0).Type().(*ir.TupleType).Elems()[:element.Index()]...))
	} else if !c.isIdentity(op) {
		return false
	}
	slots := c.use(op.Operands()...)[skip:]
	for _, v := range op.Results() {
		n := len(appendLeaves(nil, v.Type()))
		c.slots[v.ID()], slots = slots[:n], slots[n:]
	}
	return true
}

func (c *compiler) isIdentity(op ir.Op) bool {
	switch op.Name() {
	case "stablehlo.tuple", "stablehlo.optimization_barrier", "stablehlo.async_done", "interpreter.probe", "interpreter.print":
		return true
	case "stablehlo.convert":
		return op.Operand(0).Type() == op.Result(0).Type()
	case "stablehlo.custom_call":
		target := stablehlo.CustomCallOp{Op: op}.CallTargetName()
		return isAnnotation(target) && c.opts.CustomCalls[target] == nil &&
			op.NumOperands() == 1 && op.NumResults() == 1 && op.Operand(0).Type() == op.Result(0).Type()
	}
	for _, dialect := range c.opts.Dialects {
		if dialect.IsIdentity != nil && dialect.IsIdentity(op) {
			return true
		}
	}
	return false
}

func (c *compiler) isConstant(op ir.Op) bool {
	return op.Is(ir.ConstantLike) || slices.ContainsFunc(c.opts.Dialects, func(d Dialect) bool { return d.IsConstant != nil && d.IsConstant(op) })
}

func (c *compiler) addStep(b *block, op ir.Op) {
	s := step{op: op}
	c.step = &s
	s.out, s.types = c.define(b, op.Results())
	err := guard(&op, func() {
		for _, l := range s.types {
			if l.shaped != nil && l.dtype == 0 {
				kernel.Failf("cannot run: the interpreter has no elements of type %s", l.shaped.Elem())
			}
		}
		if s.act = c.action(op); s.act == nil {
			kernel.Failf("cannot run: the interpreter has no kernel for this op")
		}
	})
	if err != nil {
		s.kind, s.act = opaque, func(*Device, tensors, tensors) { panic(kernel.Abort{Err: err}) }
	}
	operands := op.Operands()
	if s.kind == pure && isPlainElementwise(op) {
		operands = withScalars(operands)
	}
	s.in = c.use(operands...)
	isLarge := func(at slot) bool { return c.frame.lives[at].bytes >= kernel.Large }
	s.large = slices.ContainsFunc(s.in, isLarge) || slices.ContainsFunc(s.out, isLarge)
	b.steps = append(b.steps, s)
}

// action returns nil for an op that nothing gives a meaning.
func (c *compiler) action(op ir.Op) action {
	for _, dialect := range c.opts.Dialects {
		if dialect.Kernel != nil {
			if k := dialect.Kernel(op); k != nil {
				if dialect.Forks != nil {
					c.step.forks = dialect.Forks(op)
				}
				return c.external(op, k)
			}
		}
	}
	if c.isConstant(op) {
		c.step.kind = pure
		return constant(op)
	}
	switch dialect, name, _ := strings.Cut(op.Name(), "."); dialect {
	case "stablehlo":
		for _, family := range [...]struct {
			action func(*compiler, ir.Op, string) action
			kind   stepKind // unless the action says otherwise
		}{{arithmetic, pure}, {movement, pure}, {reduction, pure}, {control, calling}, {collective, opaque}, {effect, opaque}} {
			c.step.kind = family.kind
			if act := family.action(c, op, name); act != nil {
				return act
			}
		}
	case "chlo":
		return c.chlo(op, name)
	case "check":
		return expectation(op, name)
	}
	switch op.Name() {
	case "func.call":
		c.step.kind = calling
		return c.function(fn.CallOp{Op: op}.Callee()).move
	case "interpreter.run_parallel":
		return c.runParallel(op)
	}
	return nil
}

// external adapts an embedder's kernel.
func (c *compiler) external(op ir.Op, k Kernel) action {
	for _, r := range op.Regions() {
		if c.regions == nil {
			c.regions = map[ir.Region]*block{}
		}
		if r.Entry().Valid() {
			c.regions[r] = c.region(r)
		}
	}
	return func(d *Device, in, out tensors) {
		results, err := k(d, op, in)
		must(err)
		if len(results) != len(out) {
			kernel.Failf("its kernel gave %d results instead of %d", len(results), len(out))
		}
		copy(out, results)
	}
}

// single makes an action of a function with one result.
func single(f func(k *kernel.Env, in tensors) *tensor.Tensor) action {
	return func(d *Device, in, out tensors) { out[0] = f(&d.env, in) }
}

// A literal is the value of a dense attribute. A splat stays a scalar until it is needed.
type literal struct {
	stored *tensor.Tensor
	shape  []int64
}

func literalOf(a ir.Attr) literal {
	dense, ok := a.(*ir.DenseAttr)
	if resource, isResource := a.(*ir.ResourceAttr); isResource {
		var err error
		dense, err = resource.Dense()
		must(err)
	} else if !ok {
		kernel.Failf("cannot run: its value must be dense elements")
	}
	l := literal{tensor.FromDense(dense), dense.Type().Shape()}
	if l.stored == nil {
		kernel.Failf("cannot run: the interpreter has no elements of type %s", dense.Type().Elem())
	}
	return l
}

func (l literal) value(k *kernel.Env) *tensor.Tensor {
	if l.stored.Rank() == len(l.shape) {
		return l.stored
	}
	return k.Full(l.stored, l.shape)
}

func constant(op ir.Op) action {
	l, dtype := literalOf(op.Attr("value")), StorageOf(op.Result(0).Type())
	// The literal of a quantized constant may differ from its storage in signedness.
	return single(func(k *kernel.Env, _ tensors) *tensor.Tensor { return k.Convert(l.value(k), dtype) })
}
