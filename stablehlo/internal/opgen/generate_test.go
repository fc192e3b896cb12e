package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	for _, target := range targets() {
		dir := filepath.Join("../../..", target.dir)
		files, err := target.generate(dir)
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for name, want := range files {
			got, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			if diff := cmp.Diff(string(want), strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
				t.Errorf("%s/%s is stale; run go generate ./%[1]s (-want +got):\n%[3]s", target.dir, name, diff)
			}
		}
	}
}
