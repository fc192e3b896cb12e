package stablehlo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

func (op AsyncDoneOp) infer() ([]ir.Type, error) {
	return op.Input().Type().(*FutureType).Elems(), nil
}

func (op AsyncStartOp) infer() (ir.Type, error) {
	block := op.Body().Entry()
	inner, end := block.First(), block.Last()
	if inner.Next() != end {
		return nil, spec.Errorf("", "the region must hold one op and a return")
	}
	switch name, _ := strings.CutPrefix(inner.Name(), "stablehlo."); name {
	case "all_gather", "all_reduce", "all_to_all", "collective_broadcast", "collective_permute", "collective_reduce", "reduce_scatter",
		"slice", "dynamic_slice", "dynamic_update_slice":
	default:
		return nil, spec.Errorf("", "only a collective or a slice can run in the background, not %s", inner.Name())
	}
	if args := block.ArgTypes(); !slices.Equal(args, op.OperandTypes()) {
		return nil, spec.Errorf("", "the region takes (%s), but the operands are (%s)", spec.Types(args), spec.Types(op.OperandTypes()))
	}
	return NewFutureType(op.Context(), end.OperandTypes()), nil
}

// isNamespaced reports whether name is two or more words of letters, digits, _ and $, and starts with a letter.
func isNamespaced(name string) bool {
	isLetter := func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
	foreign := func(r rune) bool { return !isLetter(r) && !strings.ContainsRune("0123456789_$.", r) }
	words := strings.Split(name, ".")
	return len(words) > 1 && !slices.Contains(words, "") && isLetter(rune(name[0])) && !strings.ContainsFunc(name, foreign)
}

func (op CompositeOp) verify() error {
	if !isNamespaced(op.CompositeName()) {
		return spec.Errorf("C1", "the name %q must be identifiers joined by dots, as in \"my.op\"", op.CompositeName())
	}
	f, ok := ir.As[fn.FuncOp](op.LookupSymbol(op.Decomposition()))
	switch {
	case !ok:
		return spec.Errorf("C2", "the decomposition @%s is no function of this module", op.Decomposition())
	case !slices.Equal(f.Type().Inputs(), op.OperandTypes()):
		return spec.Errorf("C3", "the operands are (%s), but @%s takes (%s)", spec.Types(op.OperandTypes()), f.SymbolName(), spec.Types(f.Type().Inputs()))
	case !slices.Equal(f.Type().Results(), op.ResultTypes()):
		return spec.Errorf("C4", "the results are (%s), but @%s returns (%s)", spec.Types(op.ResultTypes()), f.SymbolName(), spec.Types(f.Type().Results()))
	}
	return nil
}

// tensorsThenToken checks the results of an op that receives, by the rules that have the three labels.
func tensorsThenToken(op ir.Op, labelSome, labelTensors, labelToken string) error {
	types := op.ResultTypes()
	if len(types) == 0 {
		return spec.Errorf(labelSome, "needs at least a token as its result")
	}
	last := len(types) - 1
	unfit := func(t ir.Type) bool { tensor, ok := t.(*ir.TensorType); return !ok || !tensor.Static() }
	return cmp.Or(
		spec.Require(labelTensors, !slices.ContainsFunc(types[:last], unfit), "all results but the last must be static tensors"),
		spec.Require(labelToken, is[*TokenType](types[last]), "the last result must be a token"),
	)
}

func (op InfeedOp) verify() error {
	err := tensorsThenToken(op.Op, "C1", "C2", "C3")
	if layout := ir.AttrOf[*ir.ArrayAttr](op.Op, "layout"); err == nil && layout != nil {
		return spec.Len("", "layout", layout.Elems(), op.NumResults()-1)
	}
	return err
}

// verifyTransfer demands the type of channel that leads to or from the host, or else between devices.
func verifyTransfer(channel Channel, isHost bool, hostType int64) error {
	want := int64(DeviceToDevice)
	if isHost {
		want = hostType
	}
	if channel.Type != want {
		return spec.Errorf("C1", "with is_host_transfer = %t, the channel must have type %d, not %d", isHost, want, channel.Type)
	}
	return nil
}

func (op RecvOp) verify() error {
	return cmp.Or(verifyTransfer(op.ChannelHandle(), op.IsHostTransfer(), HostToDevice), tensorsThenToken(op.Op, "C2", "C3", "C4"))
}

func (op SendOp) verify() error {
	return verifyTransfer(op.ChannelHandle(), op.IsHostTransfer(), DeviceToHost)
}

func (op RngOp) infer() (ir.Type, error) {
	elem, rank, shape := op.A().Tensor().Elem(), op.Shape().Tensor().Dim(0), knownInts(op.Shape())
	if err := cmp.Or(
		spec.SameElem("C1", "a and b", op.A(), op.B()),
		spec.Require("C2", op.RngDistribution() != RngNormal || spec.ClassOf(elem) == spec.Float, "a normal distribution needs float elements"),
		spec.Require("C3", rank <= maxTable, "shape has too many entries"),
		spec.AtLeast("C3", "shape", 0, shape...),
	); err != nil {
		return nil, err
	}
	return op.Context().TensorType(orFilled(shape, int(rank), ir.Dynamic), elem), nil
}

func (op RngBitGeneratorOp) verify() error {
	_, err := spec.SameType("C1", "initial_state and output_state", op.InitialState(), op.Result(0))
	return err
}
