package bytecode

import (
	"fmt"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// The kinds of stored affine maps, in the low two bits of their number of dimensions.
const (
	identityMap = iota
	permutationMap
	projectedPermutationMap
	generalMap
)

// maxAffineNames bounds the dimensions and symbols of a map, which take no bytes each.
const maxAffineNames = 1 << 10

func (r *Reader) affineMap() ir.Attr {
	names := func(prefix string, n uint64) string {
		list := make([]string, r.index(n, maxAffineNames, "dimension or symbol"))
		for i := range list {
			list[i] = fmt.Sprint(prefix, i)
		}
		return strings.Join(list, ", ")
	}
	header := r.Uint()
	kind, count, dims, symbols := header&3, header>>2, names("d", header>>2), ""
	if kind == generalMap {
		symbols = names("s", r.Uint())
	}
	if kind >= projectedPermutationMap {
		count = r.Uint()
	}
	var results strings.Builder
	if kind == identityMap {
		results.WriteString(dims)
		count = 0
	}
	for i := range r.fitting(count) {
		if i > 0 {
			results.WriteString(", ")
		}
		if kind == generalMap {
			r.affineExpr(&results, 0)
		} else {
			fmt.Fprint(&results, "d", r.Uint())
		}
	}
	return r.ParseAttr("affine_map<(" + dims + ")[" + symbols + "] -> (" + results.String() + ")>")
}

// affineExpr reads an operator and then its operands, and writes their text.
func (r *Reader) affineExpr(text *strings.Builder, depth int) {
	r.checkDepth(depth)
	operators := [...]string{"d", "s", "", " + ", " * ", " mod ", " floordiv ", " ceildiv "}
	switch i := r.index(r.Uint(), len(operators), "affine operator"); i {
	case 0, 1:
		fmt.Fprint(text, operators[i], r.Uint())
	case 2:
		fmt.Fprint(text, r.Int())
	default:
		text.WriteString("(")
		r.affineExpr(text, depth+1)
		text.WriteString(operators[i])
		r.affineExpr(text, depth+1)
		text.WriteString(")")
	}
}
