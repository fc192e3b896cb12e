package sdy

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// perDeviceAttr marks a module whose tensors are one device's tiles. It maps
// the name of each entry function to the type that it had on global tensors:
//
//	module attributes {sdy.per_device = {main = (tensor<8xf32>) -> tensor<8xf32>}}
const perDeviceAttr = "sdy.per_device"

// MarkPerDevice records that a builtin.module op holds the program of one
// device, and the global type of each entry function, by its name. Tiles may be
// padded, so global types cannot be worked out from local ones.
func MarkPerDevice(module ir.Op, globalTypes map[string]*ir.FuncType) {
	c := module.Context()
	entries := make([]ir.NamedAttr, 0, len(globalTypes))
	for _, name := range slices.Sorted(maps.Keys(globalTypes)) {
		entries = append(entries, ir.NamedAttr{Name: name, Value: c.TypeAttr(globalTypes[name])})
	}
	module.SetAttr(perDeviceAttr, c.DictAttr(entries))
}

// UnmarkPerDevice undoes [MarkPerDevice].
func UnmarkPerDevice(module ir.Op) { module.SetAttr(perDeviceAttr, nil) }

// IsPerDevice reports whether op is, or is in, a module that [MarkPerDevice] marked.
func IsPerDevice(op ir.Op) bool {
	for ; op.Valid(); op = op.Parent() {
		if op.Attr(perDeviceAttr) != nil {
			return true
		}
	}
	return false
}

// GlobalType returns the type that [MarkPerDevice] recorded for a function, or nil.
func GlobalType(f ir.Op) *ir.FuncType {
	if !f.Parent().Valid() {
		return nil
	}
	return funcTypeOf(ir.AttrOf[*ir.DictAttr](f.Parent(), perDeviceAttr).Get(f.SymbolName()))
}

func funcTypeOf(a ir.Attr) *ir.FuncType {
	if attr, ok := a.(*ir.TypeAttr); ok {
		t, _ := attr.Value().(*ir.FuncType)
		return t
	}
	return nil
}

func verifyPerDevice(module ir.Op, value ir.Attr) error {
	dict, ok := value.(*ir.DictAttr)
	if !ok || !module.Is(ir.SymbolTable) {
		return errors.New(perDeviceAttr + " belongs on a module, and maps function names to their global types")
	}
	for _, entry := range dict.Entries() {
		global := funcTypeOf(entry.Value)
		if global == nil {
			return fmt.Errorf("%s: the entry for @%s must be a function type", perDeviceAttr, entry.Name)
		}
		// A function that has been removed since leaves its entry behind.
		f, ok := ir.As[fn.FuncOp](module.LookupSymbol(entry.Name))
		if !ok {
			continue
		}
		local := funcTypeOf(f.Attr("function_type"))
		if local != nil && (len(local.Inputs()) != len(global.Inputs()) || len(local.Results()) != len(global.Results())) {
			return fmt.Errorf("%s: %v cannot be the global type of @%s, which has type %v", perDeviceAttr, global, entry.Name, local)
		}
	}
	return nil
}
