package kernel

import "github.com/shardwright/shardwright/dialect/tensor"

// A Body evaluates a region on scalars, such as a reducer or a comparator, for
// n sets of arguments at once. Each of in and out holds the memory of n
// elements, and an out may be one of the in.
type Body func(n int64, out, in [][]byte)

// Lanes is a region of elementwise ops, as steps over numbered registers. It
// runs on many elements at a time and allocates nothing per element.
type Lanes struct {
	Types   []tensor.DType // of each register; the arguments come first
	Args    int
	Steps   []Step
	Results []int // registers, none of them an argument
}

// A Step sets one register from up to three others.
type Step struct {
	Loop Loop
	Dst  int
	Src  [3]int
}

// A Constant gives a register its value.
type Constant struct {
	Register int
	Value    *tensor.Tensor
}

// Bind returns p as a Body, for use by one goroutine.
func (p *Lanes) Bind(constants []Constant) Body {
	if len(p.Steps) == 1 && len(constants) == 0 && len(p.Results) == 1 {
		step := p.Steps[0]
		return func(_ int64, out, in [][]byte) {
			step.Loop(out[0], in[step.Src[0]], in[step.Src[1]], in[step.Src[2]])
		}
	}
	const batch = 512 // lanes; the registers then stay in the first-level cache
	regs, sizes := make([][]byte, len(p.Types)), make([]int64, len(p.Types))
	for r, dtype := range p.Types {
		sizes[r] = int64(dtype.Size())
	}
	var width, capacity int64
	resize := func(n int64) {
		if width = n; n <= capacity {
			for r := p.Args; r < len(regs); r++ {
				regs[r] = regs[r][:n*sizes[r]]
			}
			return
		}
		capacity = n
		for r := p.Args; r < len(regs); r++ {
			regs[r] = tensor.New(p.Types[r], n).Bytes()
		}
		for _, c := range constants {
			tensor.Of(regs[c.Register], n*sizes[c.Register]).Fill(c.Value)
		}
	}
	return func(n int64, out, in [][]byte) {
		for at := int64(0); at < n; at += batch {
			if lanes := min(n-at, batch); lanes != width {
				resize(lanes)
			}
			for r, arg := range in {
				regs[r] = arg[at*sizes[r] : (at+width)*sizes[r]]
			}
			for i := range p.Steps {
				step := &p.Steps[i]
				step.Loop(regs[step.Dst], regs[step.Src[0]], regs[step.Src[1]], regs[step.Src[2]])
			}
			for i, r := range p.Results {
				copy(out[i][at*sizes[r]:], regs[r])
			}
		}
	}
}

// A folder folds values into accumulators with a body that takes all the
// accumulators and then all the values.
type folder struct {
	k     *Env
	body  Body
	accs  []*tensor.Tensor
	sizes []int64
	args  [][]byte
}

func (k *Env) folder(body Body, accs []*tensor.Tensor) *folder {
	f := &folder{k, body, accs, make([]int64, len(accs)), make([][]byte, 2*len(accs))}
	for i, acc := range accs {
		f.sizes[i] = int64(acc.DType().Size())
	}
	return f
}

// fold folds the n values from position from into the n accumulators at position to.
func (f *folder) fold(to int64, values []*tensor.Tensor, from, n int64) {
	f.k.Spend(n)
	for i, size := range f.sizes {
		f.args[i] = f.accs[i].Bytes()[to*size : (to+n)*size]
		f.args[len(values)+i] = values[i].Bytes()[from*size : (from+n)*size]
	}
	f.body(n, f.args[:len(values)], f.args)
}

// each maps tensors of one shape.
func each(ts []*tensor.Tensor, f func(i int, t *tensor.Tensor) *tensor.Tensor) []*tensor.Tensor {
	out := make([]*tensor.Tensor, len(ts))
	for i, t := range ts {
		SameShape(ts[0].Shape(), t.Shape())
		out[i] = f(i, t)
	}
	return out
}
