// Opgen writes the typed views, accessors and builders of a dialect into
// views_gen.go and builders_gen.go of the package in the current folder.
//
// Add it to a module with
//
//	go get -tool github.com/shardwright/shardwright/tools/opgen
//
// and give it a Go expression, in that package, for each *ir.Dialect:
//
//	//go:generate go tool opgen --names=addi=AddI Dialect()
//
// The package has to build, so generate a view before the code that uses it.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if err := run(os.Args[1:], os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "opgen:", err)
		os.Exit(1)
	}
}

// The rows are Go values, so the generator has to be linked with their package. As
// a test in it, it also reaches a command's rows and unexported ones.
const program = `package %s

import (
	opgentesting "testing"

	opgenir "github.com/shardwright/shardwright/dialect/ir"
	opgenlib "github.com/shardwright/shardwright/dialect/opgen"
)

func TestOpgen(opgenT *opgentesting.T) {
	opgenOptions := opgenlib.Options{Dialects: []*opgenir.Dialect{%s}, Names: %#v, Rare: %#v, Typed: %#v, Hidden: %#v}
	if err := opgenlib.Write(%q, opgenOptions); err != nil {
		opgenT.Fatal(err)
	}
}
`

func run(args []string, stderr io.Writer) error {
	var renames, rare, typed, hidden []string
	fs := flag.NewFlagSet("go tool opgen [FLAGS] DIALECT...", flag.ContinueOnError)
	fs.SetOutput(stderr)
	list := func(name, usage string, to *[]string) {
		fs.Func(name, usage, func(s string) error { *to = append(*to, strings.Split(s, ",")...); return nil })
	}
	list("names", "give ops and properties other Go names, as comma-separated `op=Name` or op.property=Name", &renames)
	list("rare", "leave these comma-separated `properties` out of builders", &rare)
	list("typed", "let the builders of these comma-separated `ops` take a result type that could be inferred", &typed)
	list("hidden", "write no accessors for these comma-separated operands and properties, as `op.name`", &hidden)
	if err := fs.Parse(args); err != nil {
		return err
	} else if fs.NArg() == 0 {
		return errors.New("give a Go expression for the dialect, such as Dialect()")
	}
	names := map[string]string{}
	for _, pair := range renames {
		from, to, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--names takes op=Name, not %q", pair)
		}
		names[from] = to
	}
	var pkg struct {
		Name, Dir                 string
		TestGoFiles, XTestGoFiles []string
	}
	describe := exec.Command("go", "list", "-json", ".")
	describe.Stderr = stderr
	out, err := describe.Output()
	if err == nil {
		err = json.Unmarshal(out, &pkg)
	}
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}

	scratch, err := os.MkdirTemp("", "opgen")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	source, overlay := filepath.Join(scratch, "opgen_test.go"), filepath.Join(scratch, "overlay.json")
	replace := map[string]string{}
	for _, name := range append(pkg.TestGoFiles, pkg.XTestGoFiles...) {
		replace[filepath.Join(pkg.Dir, name)] = "" // the tests may use what is yet to be generated
	}
	replace[filepath.Join(pkg.Dir, "opgen_test.go")] = source
	files, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	text := fmt.Appendf(nil, program, pkg.Name, strings.Join(fs.Args(), ", "), names, rare, typed, hidden, pkg.Dir)
	if err := errors.Join(err, os.WriteFile(source, text, 0o666), os.WriteFile(overlay, files, 0o666)); err != nil {
		return err
	}
	if out, err := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-count=1", ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}
