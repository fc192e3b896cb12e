// Filecheck matches standard input against the CHECK directives of a file, as LLVM's FileCheck does.
package main

import (
	"context"
	"os"

	"github.com/shardwright/shardwright/lit/filecheck"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

func main() {
	cli.TuneHeap(os.Args[1:])
	os.Exit(filecheck.Command{}.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
