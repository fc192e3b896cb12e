package emit

import (
	"errors"
	"maps"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// GlobalTypes returns the type of each function of m, by its name, for [Finish].
func GlobalTypes(m *ir.Module) map[string]*ir.FuncType {
	types := map[string]*ir.FuncType{}
	for f := range fn.Funcs(m) {
		types[f.SymbolName()] = f.Type()
	}
	return types
}

// Finish gives a converted module the default form. global has the types from before padding.
func Finish(m *ir.Module, global map[string]*ir.FuncType) {
	// Only signatures need to say where tiles lie, and older readers cannot parse every mark of a partial result.
	for op := range m.Op().Walk() {
		if op.Attrs().Get(sdy.ShardingAttr) != nil {
			op.SetAttr(sdy.ShardingAttr, nil)
		}
	}
	for f := range fn.Funcs(m) {
		donateMisfits(f)
	}
	maps.DeleteFunc(global, func(name string, _ *ir.FuncType) bool { return sdy.GlobalType(m.Op().LookupSymbol(name)) == nil })
	sdy.MarkPerDevice(m.Op(), global)
}

// Verify returns an internal error if m, which was made from a valid module, is not valid.
func Verify(m *ir.Module) error {
	err := m.Verify()
	if invalid, ok := errors.AsType[*ir.Error](err); ok {
		invalid.Message = "internal error: the per-device program is not valid: " + invalid.Message + "; please report it with this input"
		return invalid
	}
	return err
}

// donateMisfits stops an argument from naming the result that reuses its buffer
// if their tiles differ. The argument stays donated.
func donateMisfits(f fn.FuncOp) {
	const aliasing = "tf.aliasing_output"
	results, changed := f.Type().Results(), false
	dicts := make([]*ir.DictAttr, len(f.Type().Inputs()))
	for i, t := range f.Type().Inputs() {
		dicts[i] = f.ArgAttrs(i)
		if r, ok := dicts[i].Get(aliasing).(*ir.IntAttr); ok && uint64(r.Value()) < uint64(len(results)) && results[r.Value()] != t {
			dicts[i], changed = dicts[i].With(aliasing, nil).With("jax.buffer_donor", f.Context().BoolAttr(true)), true
		}
	}
	if changed {
		f.SetArgAttrs(dicts)
	}
}
