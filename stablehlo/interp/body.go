package interp

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// A binder makes a region on scalars ready for one run of its op on a device.
type binder func(d *Device) kernel.Body

// scalarBody compiles a reducer, a comparator or the like.
func (c *compiler) scalarBody(r ir.Region) binder {
	if slices.ContainsFunc(r.Entry().Args(), func(arg ir.Value) bool { return arg.Tensor().Rank() > 0 }) {
		kernel.Failf("cannot run: the arguments of its region must be scalars")
	}
	if bind := c.vectorize(r.Entry()); bind != nil {
		return bind
	}
	b := c.region(r)
	c.step.kind = opaque
	return func(d *Device) kernel.Body {
		args, results := make(tensors, len(b.args)), make(tensors, len(b.results))
		return func(n int64, out, in [][]byte) {
			for lane := range int(n) {
				for i, l := range b.argTypes {
					args[i] = tensor.New(l.dtype)
					copy(args[i].Bytes(), in[i][lane*l.dtype.Size():])
				}
				b.run(d, args, results)
				for i, t := range results {
					copy(out[i][lane*t.DType().Size():], t.Bytes())
				}
			}
		}
	}
}

// A vectorizer turns a block of elementwise ops into [kernel.Lanes].
type vectorizer struct {
	*compiler
	lanes     kernel.Lanes
	registers map[ir.Value]int
	constants []kernel.Constant
	captured  []capture
}

// A capture is a value from outside the block, which is constant for one run of the op.
type capture struct {
	register int
	slot     slot
}

// vectorize returns nil unless every op in b can run on many elements at once.
func (c *compiler) vectorize(b ir.Block) binder {
	v := &vectorizer{compiler: c, registers: map[ir.Value]int{}}
	for _, arg := range b.Args() {
		v.registers[arg] = v.add(StorageOf(arg.Type()))
	}
	v.lanes.Args = b.NumArgs()
	for op := range b.Ops() {
		if slices.ContainsFunc(op.Operands(), isNotPlainScalar) || slices.ContainsFunc(op.Results(), isNotPlainScalar) {
			return nil
		}
		if op != b.Last() && !v.addOp(op) {
			return nil
		}
	}
	for _, result := range b.Last().Operands() {
		r := v.register(result)
		if r < v.lanes.Args { // the output may overwrite the argument
			from := r
			r = v.add(v.lanes.Types[from])
			v.lanes.Steps = append(v.lanes.Steps, kernel.Step{Loop: kernel.Copy, Dst: r, Src: [3]int{from}})
		}
		v.lanes.Results = append(v.lanes.Results, r)
	}
	if len(v.captured) > 0 {
		c.step.kind = opaque
	}
	lanes, constants, captured := v.lanes, slices.Clip(v.constants), v.captured
	return func(d *Device) kernel.Body {
		all := constants
		for _, outer := range captured {
			all = append(all, kernel.Constant{Register: outer.register, Value: d.frame[outer.slot]})
		}
		return lanes.Bind(all)
	}
}

func isNotPlainScalar(v ir.Value) bool {
	t := v.Tensor()
	return t == nil || !t.Ranked() || t.Rank() > 0 || tensor.DTypeOf(t.Elem()) == 0
}

func (v *vectorizer) add(dtype tensor.DType) int {
	v.lanes.Types = append(v.lanes.Types, dtype)
	return len(v.lanes.Types) - 1
}

func (v *vectorizer) register(value ir.Value) int {
	r, ok := v.registers[value]
	if !ok {
		r = v.add(StorageOf(value.Type()))
		v.registers[value], v.captured = r, append(v.captured, capture{r, v.use(value)[0]})
	}
	return r
}

func (v *vectorizer) addOp(op ir.Op) bool {
	if op.NumResults() != 1 {
		return false
	}
	result := op.Result(0)
	dialect, name, _ := strings.Cut(op.Name(), ".")
	switch {
	case v.isConstant(op):
		v.registers[result] = v.add(StorageOf(result.Type()))
		stored, value := literalOf(op.Attr("value")).stored, tensor.New(StorageOf(result.Type()))
		kernel.Conversion(stored.DType(), value.DType())(value.Bytes(), stored.Bytes(), nil, nil)
		v.constants = append(v.constants, kernel.Constant{Register: v.registers[result], Value: value})
		return true
	case v.isIdentity(op) || dialect == "stablehlo" && (name == "reshape" || name == "broadcast_in_dim"):
		v.registers[result] = v.register(op.Operand(0))
		return true
	case dialect != "stablehlo" && dialect != "chlo":
		return false
	}
	step := kernel.Step{Loop: loopOf(op, name)}
	if step.Loop == nil {
		return false
	}
	for i, operand := range op.Operands() {
		step.Src[i] = v.register(operand)
	}
	step.Dst = v.add(StorageOf(result.Type()))
	v.registers[result], v.lanes.Steps = step.Dst, append(v.lanes.Steps, step)
	return true
}
