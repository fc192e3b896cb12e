// Shardwright partitions StableHLO programs over a mesh of devices, and runs
// and checks them without an accelerator.
//
// shardwright --help lists the commands.
package main

import (
	"context"
	"os"

	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/command"
)

func main() {
	cli.TuneHeap(os.Args[1:])
	os.Exit(command.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
