package spmd

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/emit"
)

// EmitPlain leaves only StableHLO and func in a module that [Partition] made: sdy
// goes, and CHLO is spelled out. Nothing then says which tile a device has, so
// call [NewManifest] first. After an error m is fit only for reporting.
func EmitPlain(ctx context.Context, m *ir.Module) error {
	return guarded("emit=plain", m, func() error { return emit.Plain(ctx, m) })
}

// EmitXLA turns a module that [Partition] made into one that an XLA client, with
// SPMD and Shardy enabled, runs as it stands. @main gets back its global
// signature, with a sharding on every argument and result, and its body goes
// inside one fully manual computation. A dimension that does not divide has its
// padded size there. Where one mesh cannot express the signature, XLA does the last reshard.
//
// It is an error if m has several entry points; see [KeepEntry]. After an error m
// is fit only for reporting.
func EmitXLA(ctx context.Context, m *ir.Module) error {
	return guarded("emit=xla", m, func() error { return emit.XLA(ctx, m) })
}

type (
	// A Manifest tells a runtime how to feed a per-device program and read its
	// results. Its fields are those of its JSON form, in docs/running.md.
	Manifest = emit.Manifest
	// A ManifestFunction is an entry point.
	ManifestFunction = emit.ManifestFunction
	// A ManifestValue is an argument or a result.
	ManifestValue = emit.ManifestValue
	// A ManifestTile is the box of a global tensor that one device holds.
	ManifestTile = emit.ManifestTile
)

// NewManifest describes the entry points of a module that [Partition] made.
func NewManifest(m *ir.Module) (manifest *Manifest, err error) {
	err = guarded("manifest", m, func() (err error) {
		manifest, err = emit.NewManifest(m)
		return err
	})
	return manifest, err
}
