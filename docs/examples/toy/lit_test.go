package main

import (
	"testing"

	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/tools/opt"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) {
	tools := sdytest.Tools() // shardwright, to run what the lowering gives
	tools["toy-opt"] = opt.Tool{Name: "toy-opt", Registry: registry(), Passes: passes()}.Run
	lit.Test(t, "testdata", tools)
}
