// Opgen writes a dialect's typed views, accessors and builders from its table
// of op rows. "go generate" runs it in the dialect's folder:
//
//	go run ./internal/opgen stablehlo
//
// It leaves out whatever the package already declares by hand under the same
// name. Because it imports the package, a new row gets its hooks only after
// the views that they use have been generated.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "opgen:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	for _, t := range targets() {
		if len(args) != 1 || args[0] != filepath.Base(t.dir) {
			continue
		}
		files, err := t.generate(".")
		if err != nil {
			return err
		}
		for name, text := range files {
			if err := os.WriteFile(name, text, 0o666); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("expected the name of one package that targets.go lists, not %q", args)
}
