// Package opgen writes a dialect's typed views, accessors and builders from its
// table of op rows. The command tools/opgen runs it on any package. A program of
// one's own that calls it can also say how the dialect's attributes map to Go values.
//
// It leaves out whatever the package already declares by hand under the same name.
package opgen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Options hold the rows of a package, with what they cannot say about Go.
type Options struct {
	Dialects []*ir.Dialect
	// Imports are the paths of the packages that Codecs need.
	Imports []string
	// Names overrides the Go names of ops and of "op.property", which are
	// otherwise their own in camel case. Ops are named without their dialect.
	Names map[string]string
	// Codecs are by the name of an AttrKind, less a remark in parentheses. The
	// kinds of package ir have one already, and any other is a plain ir.Attr.
	Codecs map[string]Codec
	// Rare properties may be absent, and get a setter but no place in builders.
	Rare []string
	// Typed ops take their result type in builders, though they can infer one.
	Typed []string
	// Hidden operands and properties, as "op.name", get no accessors.
	Hidden []string
}

// A Codec converts between an attribute and a Go value. In its expressions, $
// stands for what is converted and c for the Context.
type Codec struct {
	Type        string
	Read, Write string
	// Present says whether an optional property with this value is stored. If it is "", it always is.
	Present string
}

func builtinCodecs() map[string]Codec {
	const listOf = "a list in which each element is "
	return map[string]Codec{
		"an integer of 64 bits": {"int64", "prop.Value[int64]($)", "c.I64Attr($)", ""},
		"an integer of 32 bits": {"int64", "prop.Value[int64]($)", "c.IntAttr(c.IntType(32), $)", ""},
		"an f32":                {"float64", "prop.Value[float64]($)", "c.FloatAttr(c.F32Type(), $)", ""},
		"an f64":                {"float64", "prop.Value[float64]($)", "c.FloatAttr(c.F64Type(), $)", ""},
		"true or false":         {"bool", "prop.Value[bool]($)", "c.BoolAttr($)", "$"},
		"a unit attribute":      {"bool", "$ != nil", "c.UnitAttr()", "$"},
		"a string":              {"string", "prop.Value[string]($)", "c.StringAttr($)", ""},
		"an array<i64: ...>":    {"[]int64", "prop.Ints($)", "c.I64ArrayAttr($)", "$ != nil"},

		"a symbol such as @name":          {"string", "prop.SymbolName($)", "c.SymbolRefAttr($)", ""},
		listOf + "a symbol such as @name": {"[]string", "prop.SymbolNames($)", "prop.SymbolsAttr(c, $)", "$ != nil"},

		listOf + listOf + "a symbol such as @name": {"[][]string", "prop.List($, prop.SymbolNames)", "prop.ListAttr(c, $, prop.SymbolsAttr)", ""},
	}
}

func (t *Options) codec(prop ir.PropDef) Codec {
	c := Codec{Type: "ir.Attr", Read: "$", Write: "$"}
	if prop.Kind != nil {
		name, _, _ := strings.Cut(prop.Kind.Name, " (")
		c = cmp.Or(t.Codecs[name], builtinCodecs()[name], c)
	}
	if prop.Optional && c.Present != "" {
		c.Write = "prop.If(" + c.Present + ", " + c.Write + ")"
	}
	return c
}

func fill(expr, value string) string { return strings.ReplaceAll(expr, "$", value) }

func camel(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' || r == '.' })
	for i, w := range words {
		words[i] = strings.ToUpper(w[:1]) + w[1:]
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(words, ""), "Ids", "IDs"), "Api", "API")
}

func param(name string) string {
	name = name[:1] + camel(name)[1:]
	if token.IsKeyword(name) || slices.Contains([]string{"b", "c", "min", "max", "len", "ir", "prop", "slices", "result", "results", "successors"}, name) {
		return name + "Value"
	}
	return name
}

// A file collects declarations, less those that the package has already.
type file struct {
	bytes.Buffer
	declared map[string]bool
}

func (f *file) declare(name, format string, args ...any) {
	if !f.declared[name] {
		fmt.Fprintf(f, "\n"+format+"\n", args...)
	}
}

// Write puts views_gen.go and builders_gen.go into the package in dir.
func Write(dir string, opts Options) error {
	files, err := Generate(dir, opts)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	return err
}

// Generate returns the files for the package in dir, by name.
func Generate(dir string, opts Options) (map[string][]byte, error) {
	pkg, declared, err := handWritten(dir)
	if err != nil {
		return nil, err
	}
	views, builders := &file{declared: declared}, &file{declared: declared}
	for _, d := range opts.Dialects {
		byName := func(a, b *ir.OpDef) int { return strings.Compare(a.Name, b.Name) }
		for _, def := range slices.SortedFunc(slices.Values(d.Ops), byName) {
			short := strings.TrimPrefix(def.Name, d.Name+".")
			o := op{&opts, def, short, cmp.Or(opts.Names[short], camel(short))}
			o.view(views)
			o.builder(builders)
		}
	}
	files := map[string][]byte{"views_gen.go": views.Bytes(), "builders_gen.go": builders.Bytes()}
	for name, body := range files {
		head := "// Code generated by opgen. DO NOT EDIT.\n\npackage " + pkg + "\n\n" + importsOf(body, opts.Imports)
		if files[name], err = format.Source(append([]byte(head), body...)); err != nil {
			return nil, fmt.Errorf("a name in the rows or the options makes no Go: %s:%w", name, err)
		}
	}
	return files, nil
}

// importsOf declares the packages that code uses.
func importsOf(code []byte, more []string) string {
	const dialect = "github.com/shardwright/shardwright/dialect/"
	code = regexp.MustCompile(`(?m)^//.*|"[^"]*"`).ReplaceAll(code, nil)
	var lines string
	for _, pkg := range append([]string{"slices", dialect + "ir", dialect + "prop"}, more...) {
		if regexp.MustCompile(`\b` + regexp.QuoteMeta(path.Base(pkg)) + `\.`).Match(code) {
			if lines += fmt.Sprintf("%q\n", pkg); pkg == "slices" {
				lines += "\n"
			}
		}
	}
	return "import (\n" + lines + ")\n"
}

// handWritten returns the name of the package in dir, and its types, its functions, and its methods as "Type.Method".
func handWritten(dir string) (pkg string, declared map[string]bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", nil, err
	}
	declared = map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_gen.go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		f, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return "", nil, err
		}
		pkg = f.Name.Name
		ast.Inspect(f, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.TypeSpec:
				declared[n.Name.Name] = true
			case *ast.FuncDecl:
				if n.Recv == nil {
					declared[n.Name.Name] = true
				} else {
					declared[fmt.Sprint(n.Recv.List[0].Type, ".", n.Name)] = true
				}
				return false
			}
			return true
		})
	}
	if pkg == "" {
		return "", nil, fmt.Errorf("there is no Go package in %s", dir)
	}
	return pkg, declared, nil
}
