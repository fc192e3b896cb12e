package ir

import (
	"errors"
	"fmt"
	"strings"
)

const (
	builtinName = "builtin"
	moduleName  = "builtin.module"
	castName    = "builtin.unrealized_conversion_cast"
)

// SymbolVisibilityAttr is the property that makes a [Symbol] op "public", which
// is the default, "private" or "nested".
const SymbolVisibilityAttr = "sym_visibility"

// A CastOp bridges two lists of types while a conversion is under way.
type CastOp struct{ Op }

// OpName implements [View].
func (CastOp) OpName() string { return castName }

func builtinDialect() *Dialect {
	return &Dialect{Name: builtinName, Ops: []*OpDef{
		{
			Name: moduleName, Summary: "A container of functions and other symbols.",
			Props: []PropDef{
				{Name: SymbolNameAttr, Kind: StringKind(), Optional: true},
				{Name: SymbolVisibilityAttr, Kind: StringKind(), Optional: true},
			},
			Regions:        []RegionDef{{Name: "body"}},
			Traits:         Isolated | SingleBlock | NoTerminator | GraphRegions | Symbol | SymbolTable,
			DefaultDialect: builtinName,
			Parse:          parseModule, Print: printModule, Verify: verifyModule,
		},
		{
			Name: castName, Summary: "A change of types that a conversion has yet to resolve.",
			Operands: []ValueDef{{Name: "inputs", Variadic: true}},
			Results:  []ValueDef{{Name: "outputs", Variadic: true}},
			Traits:   Pure,
			Parse:    parseCast, Print: printCast, Verify: verifyCast, Fold: foldCast,
		},
	}}
}

func parseModule(p *Parser, s *OpState) {
	if p.Peek("@") {
		s.Set(SymbolNameAttr, p.ctx.StringAttr(p.Symbol()))
	}
	p.KeywordAttrDict(s)
	body := p.Region(nil)
	if body.NumBlocks() == 0 {
		body.AddBlock(nil)
	}
	s.Regions = append(s.Regions, body)
}

func printModule(p *Printer, op Op) {
	if name := AttrOf[*StringAttr](op, SymbolNameAttr); name != nil {
		p.Text(" ").Symbol(name.value)
	}
	p.KeywordAttrDict(op, SymbolNameAttr).Text(" ").Region(op.Region(0), false)
}

func verifyModule(op Op) error {
	if op.Region(0).Entry().NumArgs() > 0 {
		return errors.New("its block takes no arguments")
	}
	for _, a := range op.Attrs().entries {
		if !strings.Contains(a.Name, ".") {
			return fmt.Errorf("attribute %q needs a dialect's prefix, as in \"my.%s\"", a.Name, a.Name)
		}
	}
	return nil
}

func parseCast(p *Parser, s *OpState) {
	if refs := p.Operands(nil); len(refs) > 0 {
		p.Expect(":")
		p.AddOperands(s, refs, p.Types())
	}
	p.Expect("to")
	s.Types = p.Types()
	p.AttrDict(s)
}

func printCast(p *Printer, op Op) {
	if n := op.NumOperands(); n > 0 {
		p.Text(" ").Operands(op, 0, n).Text(" : ").Types(op.OperandTypes())
	}
	p.Text(" to ").Types(op.ResultTypes()).AttrDict(op)
}

func verifyCast(op Op) error {
	if op.NumResults() == 0 {
		return errors.New("needs at least one result")
	}
	return nil
}

func foldCast(op Op) (Value, Attr) {
	if op.NumOperands() != 1 {
		return Value{}, nil
	}
	v := op.Operand(0)
	if def := v.Def(); v.Type() != op.Result(0).Type() && def.Name() == castName && def.NumOperands() == 1 && def.NumResults() == 1 {
		v = def.Operand(0)
	}
	return v, nil // which counts only if it has the result's type
}
