// Filecheck matches standard input against the CHECK directives of a file, as LLVM's FileCheck does.
package main

import (
	"context"
	"os"

	"github.com/shardwright/shardwright/lit/filecheck"
)

func main() {
	os.Exit(filecheck.Command{}.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
