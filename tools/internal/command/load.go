package command

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/tools/internal/cli"
)

// load is loadStatic for a command that needs only the module.
func load(cmd *cobra.Command, file string) (*ir.Module, error) {
	a, err := loadStatic(cmd, file)
	if err != nil {
		return nil, err
	}
	return a.Module, nil
}

// loadArtifact reads and verifies the named file, or standard input for "-", in any form and in a context of its own.
func loadArtifact(cmd *cobra.Command, file string) (*artifact.Artifact, error) {
	src, err := cli.Read(file, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	c := ir.NewContext(spmd.Registry())
	c.AllowUnregistered = true // other dialects' attributes are harmless, and their ops are reported where they matter
	a, err := artifact.Read(c, src)
	if err != nil {
		return nil, err
	} else if m := a.Module; !m.Body().First().Valid() {
		return nil, m.Errorf(m.Op().Loc(), "the input holds no program; see whether its export failed")
	}
	return a, nil
}

const dimFlag = "dim"

// registerDims adds the flag that gives sizes to the symbolic dimensions of an export.
func registerDims(cmd *cobra.Command) {
	cmd.Flags().StringToInt64(dimFlag, nil, "give the symbolic dimensions of a JAX export their `SIZES`, such as b=8,n=128")
	cmd.Flags().Lookup(dimFlag).DefValue = "" // the help would show []
}

// loadStatic is loadArtifact for a program whose shapes may need the sizes of --dim.
func loadStatic(cmd *cobra.Command, file string) (*artifact.Artifact, error) {
	sizes, err := cmd.Flags().GetStringToInt64(dimFlag)
	if err != nil {
		return nil, err
	}
	a, err := loadArtifact(cmd, file)
	if err != nil {
		return nil, err
	}
	err = a.Refine(cmd.Context(), sizes)
	if open, ok := errors.AsType[*artifact.SymbolsError](err); ok {
		err = a.Module.Errorf(ir.Loc{}, "%v; add --%s %s=SIZE", open, dimFlag, strings.Join(open.Missing, "=SIZE,"))
	}
	return a, err
}
