// Package cli holds what the commands share: reading input, replacing output
// safely, showing errors, and setting up the process.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Read returns the content of the named file, or of stdin for "-". Text with a byte-order
// mark becomes UTF-8 without one. None of the binary forms can start like such a mark.
func Read(name string, stdin io.Reader) (ir.Source, error) {
	src, r := ir.Source{Name: "<stdin>"}, stdin
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return src, fileError("read", name, err)
		}
		defer f.Close()
		src.Name, r = name, f
	}
	var err error
	if src.Text, err = readText(r, ir.MaxSourceBytes); errors.Is(err, errTooLarge) {
		return src, &ir.Error{Pos: ir.Position{File: src.Name, Line: 1, Col: 1}, Message: err.Error()}
	}
	return src, fileError("read", src.Name, err)
}

var errTooLarge = errors.New("the input reaches the limit of 2 GiB; pass large weights as arguments instead of constants")

// readText reads a file into one allocation of its size, and a stream into chunks that it joins once.
func readText(r io.Reader, limit int64) (string, error) {
	room := int64(64 << 10)
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() > limit {
				return "", errTooLarge
			}
			room = info.Size() + 1
		}
	}
	r = transform.NewReader(bufio.NewReaderSize(r, int(min(room, 64<<10))), unicode.BOMOverride(transform.Nop))
	var chunks []string
	for total := int64(0); total <= limit; room = min(max(total, 64<<10), 32<<20) {
		var chunk strings.Builder
		chunk.Grow(int(room))
		n, err := io.CopyN(&chunk, r, room)
		chunks, total = append(chunks, chunk.String()), total+n
		if err == io.EOF && total <= limit {
			return strings.Join(chunks, ""), nil
		} else if err != nil && err != io.EOF {
			return "", err
		}
	}
	return "", errTooLarge
}

// fileError names the file as the user did, in place of the system call and its path.
func fileError(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
