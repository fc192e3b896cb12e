// Opgen runs package opgen on StableHLO's dialects, with the codecs of their
// attributes. "go generate" runs it in the dialect's folder:
//
//	go run ./internal/opgen stablehlo
package main

import (
	"fmt"
	"os"

	"github.com/shardwright/shardwright/dialect/opgen"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "opgen:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 || targets()[args[0]].Dialects == nil {
		return fmt.Errorf("expected the name of one package that targets.go lists, not %q", args)
	}
	return opgen.Write(".", targets()[args[0]])
}
