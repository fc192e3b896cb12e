package command_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryExampleChecks(t *testing.T) {
	list, _, _ := piped(t, "", "example")
	require.Contains(t, list, "\nllama ")
	for line := range strings.Lines(list) {
		name, summary, _ := strings.Cut(strings.TrimSpace(line), " ")
		require.True(t, strings.HasSuffix(summary, "."), "%s needs a first line that describes it", name)
		program, _, _ := piped(t, "", "example", name)
		if name == "train" { // it has no sharding, and is too large to run
			stdout, stderr, _ := piped(t, program, "search", "-", "--devices=16", "--machine=tpu-v5e")
			require.Contains(t, stdout, "mesh: ", stderr)
			continue
		}
		stdout, stderr, status := piped(t, program, "check", "-")
		require.Zero(t, status, "%s: %s", name, stderr)
		require.Contains(t, stdout, "equal on")
	}
	_, stderr, status := piped(t, "", "example", "nothing")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "shardwright example lists them")
}
