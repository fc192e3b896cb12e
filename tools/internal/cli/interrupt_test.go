//go:build unix

package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The test runs itself as a process that is stopped while it writes.
func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	const variable = "SHARDWRIGHT_TEST_OUTPUT"
	if name := os.Getenv(variable); name != "" {
		require.NoError(t, Write(name, nil, func(io.Writer) error {
			defer time.Sleep(time.Minute)
			return syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}))
		return
	}
	dir := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+filepath.Join(dir, "out.mlir"))
	require.EqualError(t, child.Run(), "signal: terminated")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
