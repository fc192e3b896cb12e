// Package form writes a program in the form that a command line asks for.
package form

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/stablehlo/vhlo"
)

// A Form is what the flags ask for. The zero Form is text.
type Form struct {
	bytecode, portable, export bool
	bytecodeVersion            *int
	target                     vhlo.Version
}

// Flags declares the flags on fs. A name in backquotes stands for the value in --help.
func (f *Form) Flags(fs *flag.FlagSet) {
	fs.BoolVar(&f.bytecode, "emit-bytecode", false, "Write MLIR bytecode")
	fs.Func("emit-bytecode-version", "Write version `N` of MLIR bytecode, from 0 to 6", f.setBytecodeVersion)
	fs.BoolVar(&f.portable, "emit-portable", false, "Write a portable StableHLO artifact for --target")
	fs.BoolVar(&f.export, "emit-jaxexport", false, "Write the input, a JAX export, with the new program in it; an output named *.jaxexport implies this")
	fs.Func("target", fmt.Sprintf("The oldest `VERSION` of StableHLO that must read the output, from %s to %s; by default the input's", vhlo.Minimum, vhlo.Current), f.setTarget)
}

func (f *Form) setBytecodeVersion(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > bytecode.Version {
		return fmt.Errorf("it must be a number from 0 to %d", bytecode.Version)
	}
	f.bytecodeVersion = &n
	return nil
}

func (f *Form) setTarget(text string) (err error) {
	if text == "current" {
		text = vhlo.Current.String()
	}
	if f.target, err = vhlo.ParseVersion(text); err != nil {
		return err
	}
	return f.target.CheckTarget()
}

// Binary reports whether the form is not text.
func (f *Form) Binary() bool { return f.bytecode || f.portable || f.export }

// Export reports whether the form is a JAX export.
func (f *Form) Export() bool { return f.export }

// Settle completes f for the named output, which is stdout for "" and "-", and refuses flags that do not go together.
func (f *Form) Settle(output string, stdout io.Writer) error {
	f.export = f.export || !f.Binary() && strings.HasSuffix(output, ".jaxexport")
	file, isFile := stdout.(*os.File)
	switch {
	case f.bytecode && f.portable || f.export && (f.bytecode || f.portable):
		return errors.New("give only one of --emit-bytecode, --emit-portable and --emit-jaxexport")
	case f.bytecodeVersion != nil && !f.bytecode:
		return errors.New("--emit-bytecode-version needs --emit-bytecode")
	case f.target != 0 && !f.portable && !f.export:
		return errors.New("--target needs --emit-portable or --emit-jaxexport")
	case f.Binary() && (output == "" || output == "-" || output == "/dev/stdout") && isFile && term.IsTerminal(int(file.Fd())):
		return errors.New("the output is binary, and would garble this terminal; write it with -o FILE, or into a pipe")
	}
	return nil
}

// Accepts says why the program read as a cannot be written in this form, so that a command need not find out after its work.
func (f *Form) Accepts(a *artifact.Artifact) error {
	switch {
	case f.export && a.Export == nil:
		return errors.New("only an input that is a JAX export can be written as one; save it with jax.export.export(f)(...).serialize()")
	case (f.portable || f.export) && f.target == 0 && a.Version == 0:
		return fmt.Errorf("add --target=VERSION, the oldest StableHLO that must read the output, from %s to %s", vhlo.Minimum, vhlo.Current)
	}
	return nil
}

// Write writes the module of a. text says how to print it if the form is text.
func (f *Form) Write(w io.Writer, a *artifact.Artifact, text ir.PrintOptions) error {
	if err := f.Accepts(a); err != nil {
		return err
	}
	switch target := cmp.Or(f.target, min(max(a.Version, vhlo.Minimum), vhlo.Current)); {
	case f.bytecode:
		header := bytecode.Header{Version: *cmp.Or(f.bytecodeVersion, new(bytecode.Version)), Producer: "Shardwright"}
		return bytecode.Write(w, a.Module, bytecode.WriteOptions{Header: header})
	case f.portable:
		return vhlo.Write(w, a.Module, target)
	case f.export:
		return a.WriteExport(w, target)
	}
	return a.Module.Print(w, text)
}
