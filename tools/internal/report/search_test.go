package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/sdy/spmd"
)

func TestLikeLayersShareARow(t *testing.T) {
	var ports []spmd.SearchPort
	for _, state := range []string{"m", "v"} {
		for layer := range 12 {
			spec := [][]string{{"x", "y"}, {}}
			if layer == 3 {
				spec = [][]string{{}, {"x"}}
			}
			ports = append(ports, spmd.SearchPort{Name: fmt.Sprintf("state['%s']['Dense_%d'].kernel", state, layer), Type: "tensor<4x4xf32>", Spec: spec})
		}
	}
	var text strings.Builder
	specs(&text, "argument", ports)
	require.Equal(t, "argument\ttype\tsharding\n"+
		"state[{'m','v'}]['Dense_0-2,4-11'].kernel\t4x4xf32\tP(('x', 'y'), None)\n"+
		"state[{'m','v'}]['Dense_3'].kernel\t4x4xf32\tP(None, 'x')\n", text.String())
}
