package legalize

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shardwright/shardwright/stablehlo/chlo"
)

func TestEveryOpHasAnExpansion(t *testing.T) {
	var names []string
	for _, def := range chlo.Dialect().Ops {
		names = append(names, strings.TrimPrefix(def.Name, prefix))
	}
	assert.ElementsMatch(t, names, slices.Collect(maps.Keys(expansions())))
}
