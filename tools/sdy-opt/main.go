// Sdy-opt reads StableHLO and Shardy text, runs passes on it, and prints the result.
//
// Usage:
//
//	sdy-opt [FILE|-] [-o OUT] [FLAGS] [PASSES]
//
// sdy-opt --help lists every flag, pass and option.
package main

import (
	"os"

	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/cli"
	"github.com/shardwright/shardwright/tools/internal/registry"
	"github.com/shardwright/shardwright/tools/opt"
)

func main() {
	cli.TuneHeap(os.Args[1:])
	opt.Main(spmd.Registry(), registry.Passes())
}
