package local_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
)

func TestIdentity(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry())
	for _, test := range []struct {
		by         local.Combiner
		elem, want string
	}{
		{local.Max, "i8", "-128"}, {local.Min, "i8", "127"}, {local.Max, "ui8", "0"}, {local.Min, "ui8", "255"},
		{local.Max, "i64", "-9223372036854775808"}, {local.Min, "ui64", "18446744073709551615"},
		{local.And, "i32", "-1"}, {local.Xor, "i32", "0"}, {local.Product, "i4", "1"},
		{local.Max, "i1", "false"}, {local.Min, "i1", "true"}, {local.Product, "i1", "true"},
		{local.Max, "f32", "0xFF800000"}, {local.Min, "bf16", "0x7F80"}, {local.Max, "f8E5M2", "0xFC"},
		{local.Max, "f8E4M3FN", "-4.480000e+02"}, // it has no infinity
		{local.Product, "complex<f32>", "(1.000000e+00,0.000000e+00)"},
		{local.Sum, "f8E8M0FNU", ""}, {local.And, "f32", ""},
	} {
		elem, err := c.ParseType(test.elem)
		require.NoError(t, err)
		got, err := test.by.Identity(c, c.TensorType(nil, elem))
		if test.want == "" {
			require.ErrorContains(t, err, "has no identity")
			continue
		}
		require.NoError(t, err)
		require.Equal(t, "dense<"+test.want+"> : tensor<"+test.elem+">", got.String(), "%v", test.by)
	}
}
