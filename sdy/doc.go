// Package sdy is the Shardy dialect: meshes of devices, the shardings of
// tensors over them, and the ops that constrain and change those shardings.
//
// A [Mesh] names the axes of a grid of devices. A [Sharding] says which axes
// split each dimension of a tensor. Both are interned, so equal pointers mean
// equal attributes and either can key a cache. A nil *Sharding means that a
// value has none, and reads as having no axes.
//
// The algebra of axes and sub-axes lives on [Axis] and [Mesh]. It assumes axes
// that are valid in their mesh, as those of a verified module are.
//
// Where a value's sharding is stored depends on what defines the value.
// [ShardingOf] and [SetSharding] hide that, and [Edges] tells which values of a
// loop or branch share one.
package sdy
