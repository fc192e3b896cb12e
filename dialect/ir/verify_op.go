package ir

// verifyPlace checks what depends on where op is in its block.
func (op Op) verifyPlace() error {
	def, successors := op.Def(), op.m.successorsOf(op.d.id)
	if (def.Traits&Terminator != 0 || len(successors) > 0) && op.Next().Valid() {
		return op.Errorf("must be the last op of its block")
	}
	if def.Traits&Unregistered == 0 && def.Successors >= 0 && len(successors) != def.Successors {
		return op.Errorf("takes %s, not %d", plural(def.Successors, "successor"), len(successors))
	}
	for i, id := range successors {
		if to, here := op.m.block(id), op.Block().Region(); to.Region() != here {
			return op.Errorf("successor %d is a block of another region", i)
		} else if to == here.Entry() {
			return op.Errorf("successor %d is the entry block, to which nothing may branch", i)
		}
	}
	return nil
}

func (op Op) verifyRules() error {
	def := op.Def()
	if def.Traits&Unregistered == 0 {
		if err := op.verifyRow(); err != nil {
			return err
		}
	} else if err := op.verifyBlocks(); err != nil {
		return err
	}
	if def.Traits&SymbolTable != 0 {
		if err := op.verifySymbols(); err != nil {
			return err
		}
	}
	if def.Verify != nil {
		if err := def.Verify(op); err != nil {
			return op.locate(err)
		}
	}
	if def.Flow != nil || def.Successors != 0 {
		if err := op.verifyTransfers(); err != nil {
			return err
		}
	}
	if def.Infer != nil {
		if err := op.verifyInferred(); err != nil {
			return err
		}
	}
	for _, a := range op.Attrs().entries {
		if d := op.m.ctx.reg.DialectOf(a.Name); d != nil && d.VerifyAttr != nil {
			if err := d.VerifyAttr(op, a); err != nil {
				return op.locate(err)
			}
		}
	}
	return nil
}

// verifyRow checks op against the table part of its OpDef.
func (op Op) verifyRow() error {
	if err := op.verifyInputs(); err != nil {
		return err
	}
	if err := op.verifyValues("result", op.Def().Results, op.NumResults(), ResultSegmentsAttr); err != nil {
		return err
	}
	if op.Is(SameTypes) {
		var room [8]Type
		types := op.appendTypes(room[:0])
		for _, t := range types {
			if t != types[0] {
				return op.Errorf("operands and results must have one type, but there are %s and %s", types[0], t)
			}
		}
	}
	return nil
}

// verifyInputs checks all that Infer may rely on.
func (op Op) verifyInputs() error {
	def := op.Def()
	if err := op.verifyValues("operand", def.Operands, op.NumOperands(), OperandSegmentsAttr); err != nil {
		return err
	}
	for i, props := 0, op.Props(); i < len(def.Props) && props.suits != def; i++ {
		prop := &def.Props[i]
		switch a := props.Get(prop.Name); {
		case a == nil && !prop.Optional:
			return op.Errorf("attribute %q is missing", prop.Name)
		case a != nil && prop.Kind != nil && !prop.Kind.Match(a):
			return op.Errorf("attribute %q must be %s, not %.200s", prop.Name, prop.Kind.Name, a)
		}
	}
	op.Props().suits = def
	switch n, want := op.NumRegions(), len(def.Regions); {
	case want > 0 && def.Regions[want-1].Variadic:
		if n < want-1 {
			return op.Errorf("takes at least %s, not %d", plural(want-1, "region"), n)
		}
	case n != want:
		return op.Errorf("takes %s, not %d", plural(want, "region"), n)
	}
	return op.verifyBlocks()
}

func (op Op) verifyBlocks() error {
	for i := range op.NumRegions() {
		r := op.Region(i)
		if defs := op.Def().Regions; op.Is(SingleBlock) && r.NumBlocks() != 1 && (r.NumBlocks() > 1 || !defs[min(i, len(defs)-1)].Optional) {
			return op.Errorf("region %d must have one block, not %d", i, r.NumBlocks())
		}
		if op.Is(NoTerminator) && r.NumBlocks() == 1 {
			continue
		}
		for k := range r.NumBlocks() {
			if last := r.Block(k).Last(); !last.Valid() {
				return op.Errorf("a block of region %d is empty; it needs at least a terminator", i)
			} else if !last.Is(Terminator | Unregistered) {
				return last.Errorf("ends a block of %s, but is no terminator; is a return missing?", op.Name())
			}
		}
	}
	return nil
}

// verifySymbols also checks each symbol's row, which the ops that refer to it rely on.
func (op Op) verifySymbols() error {
	if op.NumRegions() != 1 || op.Region(0).NumBlocks() != 1 {
		return op.Errorf("a symbol table needs one region of one block")
	}
	for inner := range op.Region(0).Entry().Ops() {
		name := inner.SymbolName()
		if first := op.LookupSymbol(name); name != "" && first != inner {
			return inner.Errorf("symbol @%s is defined twice", name).NoteAt(first, "it is first defined here")
		}
		if inner.Is(Symbol) {
			if err := inner.verifyRow(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (op Op) verifyInferred() error {
	def := op.Def()
	inferred, err := def.Infer(op)
	if err != nil {
		return op.locate(err)
	}
	mismatch := func(format string, args ...any) error {
		if def.ResultRule != "" {
			format, args = format+" (%s)", append(args, def.ResultRule)
		}
		return op.Errorf(format, args...)
	}
	if len(inferred) != op.NumResults() {
		return mismatch("must have %s, not %d", plural(len(inferred), "result"), op.NumResults())
	}
	for i, want := range inferred {
		if got := op.Result(i).Type(); got != want && (def.Compatible == nil || !def.Compatible(want, got)) {
			return mismatch("result %d has type %s, but the operands and attributes give %s", i, got, want)
		}
	}
	return nil
}
