package cost_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/sdy/cost"
)

func TestMachinesAreReadOrRefusedByField(t *testing.T) {
	const good = `{"version": 1, "flops": 1e12, "memory": 1e9, "memory_bandwidth": 1e11,
		"links": [{"devices": 4, "bandwidth": 1e10, "latency": 1e-6}, {"bandwidth": 1e9, "latency": 1e-5}]}`
	m, err := cost.ParseMachine([]byte(good))
	require.NoError(t, err)
	require.Equal(t, cost.Link{Devices: 4, Bandwidth: 1e10, Latency: 1e-6}, m.Links[0])
	for _, bad := range [][3]string{
		{`"version": 1`, `"version": 2, "new": 0`, `"version" is 2`},
		{`"version": 1,`, ``, `"version" is 0`},
		{`"flops": 1e12`, `"flops": "fast"`, `"flops" cannot be a JSON string`},
		{`"flops"`, `"flop"`, `unknown field "flop"`},
		{`"memory": 1e9`, `"memory": -1`, `"memory"`},
		{`"bandwidth": 1e9`, `"bandwidth": 0`, `"links[1].bandwidth"`},
		{`"latency": 1e-6`, `"latency": -1`, `"links[0].latency"`},
		{`"devices": 4,`, ``, `"links[0].devices"`},
		{`]}`, `]} {}`, `text follows`},
	} {
		_, err := cost.ParseMachine([]byte(strings.Replace(good, bad[0], bad[1], 1)))
		require.ErrorContains(t, err, bad[2])
	}
	for _, name := range cost.MachineNames() {
		m, err := cost.NamedMachine(name)
		require.NoError(t, err)
		require.Equal(t, name, m.Name)
	}
}
