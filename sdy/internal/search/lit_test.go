package search_test

import (
	"testing"

	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { lit.Test(t, "testdata", sdytest.Tools()) }
