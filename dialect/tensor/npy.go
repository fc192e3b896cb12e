package tensor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/smallfloat"
)

const npyMagic = "\x93NUMPY"

// DecodeNPY decodes a .npy file of version 1, 2 or 3, in either byte order and
// in C or Fortran order.
//
// The format cannot name the types that NumPy itself lacks, so hint, which may
// be zero, says what the caller expects. It gives a meaning to opaque one-byte
// elements, and narrows a type that [EncodeNPY] would widen if every value
// fits. Opaque two-byte elements are bf16. Otherwise the file's type is kept.
func DecodeNPY(data []byte, hint DType) (*Tensor, error) {
	h, body, err := parseNPYHeader(data)
	if err != nil {
		return nil, err
	}
	dtype, err := h.dtypeOf(hint, int64(len(body)))
	if err != nil {
		return nil, err
	}
	t := New(dtype, h.shape...)
	t.Parts().decode(body, h.bigEndian)
	if h.fortran {
		reversed := slices.Clone(h.shape)
		slices.Reverse(reversed)
		stored := t.Reshape(reversed...).View()
		slices.Reverse(stored.Strides)
		t = New(dtype, h.shape...)
		Copy(t.View(), stored, h.shape)
	}
	if mayNarrow(dtype, hint) {
		return t.narrowTo(hint), nil
	}
	return t, nil
}

func mayNarrow(dtype, hint DType) bool {
	return hint != 0 && hint != dtype && npyDescr(hint) == npyDescr(dtype)
}

// narrowTo returns t with a narrower type of the same storage, or t if a value would change.
func (t *Tensor) narrowTo(dtype DType) *Tensor {
	narrowed := &Tensor{t.shape, t.data, dtype}
	trial := New(dtype, t.shape...)
	for i := range t.Len() {
		trial.SetBits(i, narrowed.Bits(i))
	}
	if trial.Equal(narrowed) {
		return narrowed
	}
	return t
}

// EncodeNPY returns t as a .npy file. As NumPy does, it writes bf16 and the
// formats of 8 bits or fewer as opaque elements. Integers of other widths than
// NumPy's are widened, and so is tf32.
func EncodeNPY(t *Tensor) []byte { return append(NPYHeader(t.dtype, t.shape), NPYElements(t)...) }

// NPYHeader returns the start of a .npy file, which the [NPYElements] of its parts follow in row-major order.
func NPYHeader(dtype DType, shape []int64) []byte {
	var dims strings.Builder
	for _, size := range shape {
		fmt.Fprintf(&dims, "%d, ", size)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", npyDescr(dtype), &dims)
	const prefix, align = len(npyMagic) + 4, 64
	header += strings.Repeat(" ", align-1-(prefix+len(header))%align) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
}

// NPYElements returns those of t as a .npy file holds them. Do not change them.
func NPYElements(t *Tensor) []byte {
	if f, ok := t.dtype.Format(); !ok || f == smallfloat.TF32 {
		t = &Tensor{t.shape, t.data, t.dtype.Storage()}
	}
	return t.Parts().encoded()
}

func npyDescr(d DType) string {
	f, small := d.Format()
	size := strconv.Itoa(d.Size())
	switch {
	case d == Bool:
		return "|b1"
	case small && f == smallfloat.F16:
		return "<f2"
	case small && f != smallfloat.TF32:
		return "<V" + strconv.Itoa(d.encodedSize())
	case d.IsFloat():
		return "<f" + size
	case d.IsComplex():
		return "<c" + size
	case d.IsSigned():
		return "<i" + size
	}
	return "<u" + size
}

type npyHeader struct {
	kind               byte // NumPy's letter for the type
	size               int
	bigEndian, fortran bool
	shape              []int64
}

// dtypeOf returns the type of the elements, if they take just so many bytes.
func (h npyHeader) dtypeOf(hint DType, bytes int64) (DType, error) {
	dtype, err := h.element(hint)
	if need := saturatingProduct(Count(h.shape), int64(h.size)); err == nil && need != bytes {
		problem := "is truncated"
		if need < bytes {
			problem = "holds more than one array"
		}
		err = fmt.Errorf("the file %s: a %s takes %d bytes, and %d follow the header", problem, TypeString(dtype, h.shape), need, bytes)
	}
	return dtype, err
}

func (h npyHeader) element(hint DType) (DType, error) {
	whole := slices.Contains([]int{1, 2, 4, 8}, h.size)
	switch k := h.kind; {
	case k == 'b' && h.size == 1:
		return Bool, nil
	case k == 'i' && whole:
		return Int(8 * h.size), nil
	case k == 'u' && whole:
		return Uint(8 * h.size), nil
	case k == 'f' && h.size == 1:
		return Small(smallfloat.F8E5M2), nil
	case k == 'f' && h.size == 2:
		return Small(smallfloat.F16), nil
	case k == 'f' && whole:
		return classFloat | DType(8*h.size), nil
	case k == 'c' && (h.size == 8 || h.size == 16):
		return classComplex | DType(8*h.size), nil
	case k == 'V' && h.size == 2:
		return Small(smallfloat.BF16), nil
	case k == 'V' && h.size == 1:
		if hint != hint.Storage() && hint != Bool && hint.encodedSize() == 1 {
			return hint, nil
		}
		return 0, errors.New("the elements are opaque bytes (V1), and no type of 8 bits or fewer is expected here; save the array viewed as uint8")
	}
	return 0, fmt.Errorf("elements of type %c%d are not supported; save booleans, integers, floats or complex numbers", h.kind, h.size)
}

var errShortHeader = errors.New("the file is truncated inside its header")

// parseNPYHeader returns the header and the bytes that follow it.
func parseNPYHeader(data []byte) (h npyHeader, body []byte, err error) {
	rest, ok := bytes.CutPrefix(data, []byte(npyMagic))
	if !ok {
		return h, nil, errors.New("not a .npy file; write it with numpy.save")
	}
	if len(rest) < 6 {
		return h, nil, errShortHeader
	}
	var length uint64
	switch version := rest[0]; version {
	case 1:
		length, rest = uint64(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = uint64(binary.LittleEndian.Uint32(rest[2:])), rest[6:]
	default:
		return h, nil, fmt.Errorf(".npy version %d is not supported, only 1 to 3", version)
	}
	if length > uint64(len(rest)) {
		return h, nil, errShortHeader
	}

	// The header is a Python dictionary with three keys, in any order.
	field := func(key, value string) []string {
		return regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + value).FindStringSubmatch(string(rest[:length]))
	}
	descr := field("descr", `['"]([<>|=]?)([a-zA-Z])(\d{0,4})[^'"]*['"]`)
	order, shape := field("fortran_order", `(True|False)`), field("shape", `\(([^)]*)\)`)
	if descr == nil || order == nil || shape == nil {
		return h, nil, errors.New("the header does not describe a plain array: it needs a simple descr, a fortran_order and a shape")
	}
	h.bigEndian, h.kind, h.fortran = descr[1] == ">", descr[2][0], order[1] == "True"
	h.size, _ = strconv.Atoi(descr[3]) // a type with no size is refused by dtype
	for _, text := range strings.Fields(strings.ReplaceAll(shape[1], ",", " ")) {
		size, err := strconv.ParseUint(strings.TrimSuffix(text, "L"), 10, 64)
		if err != nil || size > math.MaxInt64 {
			return h, nil, fmt.Errorf("the header gives %q as the size of a dimension", text)
		}
		h.shape = append(h.shape, int64(size))
	}
	return h, rest[length:], nil
}
