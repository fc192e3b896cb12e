package annotate

import (
	"context"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// KeepEntry makes the named function public, and the others private or gone.
func KeepEntry(ctx context.Context, m *ir.Module, name string) error {
	entry, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol(name))
	if !ok || !entry.Entry().Valid() {
		return m.Errorf(m.Op().Loc(), "--func names @%s, but the module defines no such function", name)
	}
	for f := range fn.Funcs(m) {
		f.SetPrivate()
	}
	entry.SetAttr(ir.SymbolVisibilityAttr, m.Context().StringAttr("public"))
	if err := rewrite.SymbolDCE(ctx, m.Op()); err != nil {
		return err
	}
	// Even a private @main is an entry point, so one that is still called needs another name.
	main, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol("main"))
	if !ok || main == entry {
		return nil
	}
	var calls []fn.CallOp
	for op := range m.Op().Walk() {
		if call, ok := ir.As[fn.CallOp](op); ok && call.Callee() == main {
			calls = append(calls, call)
		}
	}
	main.SetAttr(ir.SymbolNameAttr, m.Context().StringAttr(m.Op().FreshSymbolName("main")))
	for _, call := range calls {
		call.SetCallee(main)
	}
	return nil
}
