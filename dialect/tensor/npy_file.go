package tensor

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
)

// An NPYFile is a .npy file that is read a part at a time, as [DecodeNPY] would read it.
// It holds no descriptor between calls, so thousands can be in use. Its errors name the file.
type NPYFile struct {
	path string
	npyHeader
	dtype DType
	body  int64   // where the elements start
	whole *Tensor // set if its parts cannot be read one by one
}

// OpenNPY reads the header of a file, and checks its length.
func OpenNPY(path string, hint DType) (*NPYFile, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	var start bytes.Buffer
	if _, err := start.ReadFrom(io.LimitReader(in, 4096)); err != nil {
		return nil, err
	}
	f := &NPYFile{path: path}
	if h, rest, err := parseNPYHeader(start.Bytes()); err != nil && err != errShortHeader {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if err == nil && info.Mode().IsRegular() {
		f.npyHeader, f.body = h, int64(start.Len()-len(rest))
		if f.dtype, err = h.dtypeOf(hint, info.Size()-f.body); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		} else if !h.fortran && !mayNarrow(f.dtype, hint) {
			return f, nil
		}
	}
	// The rest is read at once: a pipe, a long header, another order, or values that decide the type.
	if _, err := start.ReadFrom(in); err != nil {
		return nil, err
	} else if f.whole, err = DecodeNPY(start.Bytes(), hint); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.shape, f.dtype = f.whole.shape, f.whole.dtype
	return f, nil
}

// LoadNPY reads all of a .npy file.
func LoadNPY(path string, hint DType) (*Tensor, error) {
	f, err := OpenNPY(path, hint)
	if err != nil {
		return nil, err
	}
	return f.Read(make([]int64, len(f.shape)), f.shape)
}

// DType returns the element type.
func (f *NPYFile) DType() DType { return f.dtype }

// Shape returns that of the whole tensor. Do not change it.
func (f *NPYFile) Shape() []int64 { return f.shape }

// Read returns the box of the given shape that begins at start. Its elements must be consecutive in row-major order.
func (f *NPYFile) Read(start, shape []int64) (*Tensor, error) {
	if f.whole != nil && slices.Equal(shape, f.shape) {
		return f.whole, nil
	} else if f.whole != nil {
		return f.whole.Slice(start, shape), nil
	}
	in, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	t := New(f.dtype, shape...)
	raw, direct := t.data, f.dtype.Real().storedAsEncoded() && !f.bigEndian
	if !direct {
		raw = make([]byte, t.Len()*f.size)
	}
	if _, err := in.ReadAt(raw, f.body+(&Tensor{shape: f.shape}).View(start...).Offset*int64(f.size)); err != nil {
		return nil, fmt.Errorf("%s: cannot read its elements: %w", f.path, err)
	} else if !direct {
		t.Parts().decode(raw, f.bigEndian)
	}
	return t, nil
}
