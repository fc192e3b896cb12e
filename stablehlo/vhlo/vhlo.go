// Package vhlo reads and writes portable artifacts: StableHLO as MLIR bytecode of the
// versioned dialect VHLO, which PJRT plug-ins receive and jax.export saves.
//
// VHLO never exists as IR here. Its ops become StableHLO's while a file is read, and
// the reverse while one is written. Ops of other dialects, such as sdy and CHLO, stand
// beside it unchanged, as JAX leaves them.
//
// The versions are data: a row for each op says when it came, when it was revised,
// and when each of its fields came and with which default. Reading fills in nothing, as
// StableHLO leaves out what has its default. Writing for a target drops the fields
// that came later, and fails if one of them does not have its default.
package vhlo

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A Version is a release of StableHLO. A later one is greater.
type Version uint64

// The oldest and the newest versions that this package knows.
const (
	Minimum Version = 0*major + 9*minor
	Current Version = 1*major + 20*minor
)

const (
	minor = 1 << 16
	major = 1 << 32
)

func v(first, second Version) Version { return first*major + second*minor }

// ParseVersion reads a version such as 1.8.0.
func ParseVersion(text string) (Version, error) {
	var version Version
	parts := strings.Split(text, ".")
	for _, part := range parts {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil || len(parts) != 3 {
			return 0, fmt.Errorf("a version of StableHLO is three numbers, such as %s, not %q", Current, text)
		}
		version = version*minor + Version(n)
	}
	return version, nil
}

// String returns the three numbers.
func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d", uint64(v/major), uint64(v%major/minor), uint64(v%minor))
}

// CheckTarget says why no artifact can be written for v, or returns nil.
func (v Version) CheckTarget() error {
	if v < Minimum || v >= Current+minor {
		return fmt.Errorf("the known versions of StableHLO are %s to %s, not %s; a newer reader takes an artifact for %[2]s too", Minimum, Current, v)
	}
	return nil
}

const producerPrefix = "StableHLO_v"

// VersionOf returns the version that a file was written for, or 0 if it is no portable artifact.
func VersionOf(h bytecode.Header) Version {
	if text, ok := strings.CutPrefix(h.Producer, producerPrefix); ok {
		version, _ := ParseVersion(text)
		return version
	}
	return 0
}

// Upgrade returns the translation with which [bytecode.Read] reads portable artifacts
// into c. One that is newer than [Current] is read if all that it holds is known.
func Upgrade(c *ir.Context) *bytecode.Translation {
	return &bytecode.Translation{
		Dialect:  dialectName,
		Encoding: bytecode.Encoding{ReadType: readType, ReadAttr: readAttr},
		ReadOp:   func(name string) *bytecode.OpReader { return opReader(c, name) },
		Unknown: func(producer string) string {
			return fmt.Sprintf("its producer is %.40q, and the newest known StableHLO is %s, so save it again with that target", producer, Current)
		},
	}
}

// Write writes m as an artifact that StableHLO reads from the version target on. What
// the target lacks is an error, which names the op and the least version that has it.
func Write(w io.Writer, m *ir.Module, target Version) error {
	if err := target.CheckTarget(); err != nil {
		return err
	}
	d := downgrade{m.Context(), target}
	return bytecode.Write(w, m, bytecode.WriteOptions{
		Header:   bytecode.Header{Version: bytecodeVersion(target), Producer: producerPrefix + target.String()},
		NoRanges: target < v(1, 9),
		Translation: &bytecode.Translation{
			Dialect:  dialectName,
			Encoding: bytecode.Encoding{WriteType: d.writeType, WriteAttr: d.writeAttr},
			WriteOp:  d.opWriter,
		},
	})
}

const dialectName = "vhlo"

// bytecodeVersion is the newest that a release reads.
func bytecodeVersion(target Version) int {
	switch {
	case target < v(0, 10):
		return 0
	case target < v(0, 12):
		return 1
	case target < v(0, 14):
		return 3
	case target < v(0, 15):
		return 4
	}
	return 6
}
