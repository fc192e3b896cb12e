// Package artifact reads a StableHLO program in any form that frameworks save: text,
// MLIR bytecode, a portable artifact or a JAX export. The first bytes tell which it is.
package artifact

import (
	"encoding/binary"
	"strings"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/jaxexport"
	"github.com/shardwright/shardwright/stablehlo/vhlo"
)

// An Artifact is a module, and what its file held beside it.
type Artifact struct {
	Module *ir.Module
	// Version is the one that a portable artifact was written for, and 0 for text and plain bytecode.
	Version vhlo.Version
	// Export is nil unless the file is a JAX export.
	Export *jaxexport.Export
}

// Read reads and verifies the program in src.Text, which holds the bytes of a file
// in any form. VHLO becomes StableHLO, and nothing else changes. Large constants
// stay in src.Text, uncopied. The error is an [*ir.Error], or several joined.
func Read(c *ir.Context, src ir.Source) (*Artifact, error) {
	a, offset := &Artifact{}, 0
	var err error
	if jaxexport.Is(src.Text) {
		if a.Export, err = jaxexport.Read(src); err != nil {
			return nil, err
		}
		src.Text, offset = a.Export.Module, a.Export.ModuleOffset
	}
	switch {
	case isBytecode(src.Text):
		var header bytecode.Header
		a.Module, header, err = bytecode.Read(c, src, bytecode.ReadOptions{Translation: vhlo.Upgrade(c), Offset: offset})
		a.Version = vhlo.VersionOf(header)
	case isHLOProto(src.Text):
		err = &ir.Error{Pos: ir.Position{File: src.Name, Line: 1, Col: 1}, Message: "this is a protocol buffer of XLA's HLO, not MLIR; " +
			"save StableHLO with jax.export.export(f)(...).serialize() or jax.jit(f).lower(...).as_text(), " +
			"or convert it with hlo-translate --hlo-to-mlir"}
	default:
		a.Module, err = ir.Parse(c, src)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// IsBinary reports whether data is in one of the forms that are not text.
func IsBinary(data string) bool { return isBytecode(data) || jaxexport.Is(data) }

// isBytecode also holds for a file that ends within the magic number's last bytes.
func isBytecode(data string) bool { return strings.HasPrefix(data, bytecode.Magic[:3]) }

// isHLOProto recognizes an HloModuleProto, as text or in binary, where an HloProto and an HloSnapshot may be around it.
func isHLOProto(data string) bool {
	if strings.HasPrefix(data, `name: "`) || strings.HasPrefix(data, "hlo_module {") || strings.HasPrefix(data, "hlo {") {
		return true
	}
	// Each is field 1 of the one before. The module's is its name, and field 2 or 3 follows. Text never has those tags.
	for range 3 {
		rest, ok := strings.CutPrefix(data, "\n")
		size, n := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
		if !ok || n <= 0 {
			return false
		}
		if data = rest[n:]; size < uint64(len(data)) && (data[size] == 0x12 || data[size] == 0x1A) {
			return true
		}
	}
	return false
}
