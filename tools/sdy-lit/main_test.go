package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"good.mlir": "// RUN: echo a | FileCheck %s\n// CHECK: a",
		"bad.mlir":  "// RUN: echo b | FileCheck %s\n// CHECK: a",
		"slow.mlir": "// REQUIRES: slow\n// RUN: while true; do :; done",
	} {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{".", 1, "1 FAIL, 1 PASS, 1 UNSUPPORTED"},
		{"bad.mlir", 1, "bad.mlir:2:11: error: CHECK: no match"},
		{". --filter good", 0, "PASS: good.mlir"},
		{"slow.mlir --feature slow --timeout 1", 1, "stopped by --timeout"},
		{". --filter none", 2, "no test matches"},
		{"missing", 2, "missing"},
	} {
		var out strings.Builder
		require.Equal(t, c.status, run(t.Context(), strings.Fields(c.args), &out, &out), out.String())
		require.Contains(t, out.String(), c.want)
	}
}
