// Package examples holds the programs that "shardwright example" prints. The
// folders below it are Go programs that embed Shardwright.
package examples

import "embed"

// Programs has a NAME.mlir for each example. Its first line is a comment that describes it.
//
//go:embed *.mlir
var Programs embed.FS
