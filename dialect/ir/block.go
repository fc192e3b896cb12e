package ir

import (
	"iter"
	"slices"
)

// A Block is a handle to a list of ops with arguments. The zero Block is none.
type Block struct {
	m  *Module
	id int32
}

func (m *Module) block(id int32) Block {
	if id == 0 {
		return Block{}
	}
	return Block{m, id}
}

func (b Block) data() *blockData { return b.m.blocks.at(b.id) }

// Valid reports whether b is not the zero Block.
func (b Block) Valid() bool { return b.id != 0 }

// ID is a small number that no other block of the module has had.
func (b Block) ID() int { return int(b.id) }

// Module is the owner of b.
func (b Block) Module() *Module { return b.m }

// Region is the region that holds b, or the zero Region.
func (b Block) Region() Region {
	if id := b.data().region; id != 0 {
		return Region{b.m, id}
	}
	return Region{}
}

// Parent is the op whose region holds b, or the zero Op.
func (b Block) Parent() Op {
	if r := b.Region(); r.Valid() {
		return r.Parent()
	}
	return Op{}
}

// NumArgs counts the arguments.
func (b Block) NumArgs() int { return len(b.data().args) }

// Arg returns argument i.
func (b Block) Arg(i int) Value { return Value{b.m, b.data().args[i].value} }

// Args returns a new slice of the arguments.
func (b Block) Args() []Value { return collect(0, b.NumArgs(), b.Arg) }

// ArgTypes returns a new slice of the arguments' types.
func (b Block) ArgTypes() []Type {
	return collect(0, b.NumArgs(), func(i int) Type { return b.Arg(i).Type() })
}

// AddArg appends an argument.
func (b Block) AddArg(t Type, loc Loc) Value {
	d, id := b.data(), b.m.values.alloc(1)
	*b.m.values.at(id) = valueData{typ: b.m.typeID(loc, t), block: b.id, index: int32(len(d.args))}
	d.args = append(d.args, blockArg{id, loc})
	return Value{b.m, id}
}

// SetArgLoc changes where argument i comes from.
func (b Block) SetArgLoc(i int, loc Loc) { b.data().args[i].loc = loc }

// SetArgs keeps only the given arguments of b, in the given order. The others must have no uses.
func (b Block) SetArgs(keep []Value) {
	args := collect(0, len(keep), func(i int) blockArg { return blockArg{keep[i].id, keep[i].Loc()} })
	for i, v := range keep {
		v.data().index = int32(i)
	}
	b.data().args = args
}

// First is the first op, or the zero Op.
func (b Block) First() Op { return b.m.op(b.data().first) }

// Last is the last op, or the zero Op. In a verified block that needs a terminator, it is that.
func (b Block) Last() Op { return b.m.op(b.data().last) }

// Ops yields the ops in order. The loop may erase any op, move the current one
// and insert new ones; those that it inserts next to the current op are not yielded.
func (b Block) Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for id := b.data().first; id != 0; {
			d := b.m.ops.at(id)
			next := d.next
			if !yield(Op{b.m, d}) {
				return
			}
			id = b.m.survivor(next)
		}
	}
}

// MoveOpsTo moves all ops of b, in order, to a point in another block.
func (b Block) MoveOpsTo(at InsertPoint) {
	for op := range b.Ops() {
		op.MoveTo(at)
	}
}

// SplitBefore moves op and all that follow it to a new block just after b.
func (b Block) SplitBefore(op Op) Block {
	rest := b.m.NewBlock()
	b.Region().InsertBlock(b.index()+1, rest)
	for op.Valid() {
		next := op.Next()
		op.MoveTo(AtEnd(rest))
		op = next
	}
	return rest
}

// Erase erases the ops of b and takes it from its region.
func (b Block) Erase() {
	for op := range b.Ops() {
		op.Erase()
	}
	b.detach()
}

func (b Block) index() int { return slices.Index(b.Region().data().blocks, b.id) }

func (b Block) detach() {
	if r := b.Region(); r.Valid() {
		i := b.index()
		r.data().blocks = slices.Delete(r.data().blocks, i, i+1)
		b.data().region = 0
	}
}

// NewBlock returns an empty block that is in no region.
func (m *Module) NewBlock() Block { return Block{m, m.blocks.alloc(1)} }

// A Region is a handle to a list of blocks. The zero Region is none.
type Region struct {
	m  *Module
	id int32
}

// NewRegion returns an empty region that belongs to no op, for [OpState.Regions].
func (m *Module) NewRegion() Region { return Region{m, m.regions.alloc(1)} }

func (r Region) data() *regionData { return r.m.regions.at(r.id) }

// Valid reports whether r is not the zero Region.
func (r Region) Valid() bool { return r.id != 0 }

// Parent is the op that holds r, or the zero Op.
func (r Region) Parent() Op { return r.m.op(r.data().op) }

// Index is r's place among its op's regions.
func (r Region) Index() int { return int(r.id - r.Parent().data().regions.first) }

// NumBlocks counts the blocks.
func (r Region) NumBlocks() int { return len(r.data().blocks) }

// Block returns block i.
func (r Region) Block(i int) Block { return Block{r.m, r.data().blocks[i]} }

// Blocks returns a new slice of the blocks.
func (r Region) Blocks() []Block { return collect(0, r.NumBlocks(), r.Block) }

// Entry is the first block, or the zero Block.
func (r Region) Entry() Block {
	if r.NumBlocks() == 0 {
		return Block{}
	}
	return r.Block(0)
}

// AddBlock appends a block with arguments of the given types.
func (r Region) AddBlock(args []Type) Block {
	b := r.m.NewBlock()
	r.InsertBlock(r.NumBlocks(), b)
	for _, t := range args {
		b.AddArg(t, Loc{})
	}
	return b
}

// InsertBlock takes b from its region, if it is in one, and makes it block i of r.
func (r Region) InsertBlock(i int, b Block) {
	if !r.m.same(b.m, "a block") {
		return
	}
	b.detach()
	r.data().blocks = slices.Insert(r.data().blocks, i, b.id)
	b.data().region = r.id
}

// SetBlocks makes blocks those of r, in linear time. Each must be in r already or in
// no region. Those of r that are left out are then in none, and keep their ops.
func (r Region) SetBlocks(blocks []Block) {
	for _, b := range blocks {
		if !r.m.same(b.m, "a block") {
			return
		}
	}
	d := r.data()
	for _, id := range d.blocks {
		r.m.blocks.at(id).region = 0
	}
	d.blocks = collect(0, len(blocks), func(i int) int32 {
		blocks[i].detach()
		blocks[i].data().region = r.id
		return blocks[i].id
	})
}

// TakeBlocks moves all blocks of from to the end of r.
func (r Region) TakeBlocks(from Region) {
	if !r.m.same(from.m, "a region") {
		return
	}
	blocks := from.data().blocks
	from.data().blocks = nil
	for _, id := range blocks {
		r.m.blocks.at(id).region = r.id
	}
	if d := r.data(); d.blocks == nil {
		d.blocks = blocks
	} else {
		d.blocks = append(d.blocks, blocks...)
	}
}
