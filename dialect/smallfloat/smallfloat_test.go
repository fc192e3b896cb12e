package smallfloat_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/smallfloat"
)

func Example() {
	f := smallfloat.F8E4M3FN
	fmt.Printf("%#x %v %v\n", f.Encode(0.3), f.Round(0.3), f.Round(1000))
	// Output: 0x2a 0.3125 NaN
}

func TestLimits(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for name, want := range map[string][3]float64{ // least positive, largest, overflow
		"bf16":          {0x1p-133, 0x1.fep127, inf},
		"f16":           {0x1p-24, 65504, inf},
		"tf32":          {0x1p-136, 0x1.ffcp127, inf},
		"f8E5M2":        {0x1p-16, 57344, inf},
		"f8E4M3":        {0x1p-9, 240, inf},
		"f8E4M3FN":      {0x1p-9, 448, nan},
		"f8E5M2FNUZ":    {0x1p-17, 57344, nan},
		"f8E4M3FNUZ":    {0x1p-10, 240, nan},
		"f8E4M3B11FNUZ": {0x1p-13, 30, nan},
		"f8E3M4":        {0x1p-6, 15.5, inf},
		"f8E8M0FNU":     {0x1p-126, 0x1p127, nan},
		"f6E2M3FN":      {0.125, 7.5, 7.5},
		"f6E3M2FN":      {0.0625, 28, 28},
		"f4E2M1FN":      {0.5, 6, 6},
	} {
		f := smallfloat.BF16
		for f < smallfloat.F4E2M1FN && f.String() != name {
			f++
		}
		require.Equal(t, fmt.Sprint(name, want), fmt.Sprint(f.String(), [3]float64{f.Decode(1), f.Max(), f.Round(1e300)}))
		require.Equal(t, f.HasNaN(), math.IsNaN(f.Round(nan)), name)
		require.Equal(t, f.HasInf(), math.IsInf(f.Round(-inf), -1), name)
	}
}

func TestEveryEncodingSurvives(t *testing.T) {
	for f := smallfloat.BF16; f <= smallfloat.F4E2M1FN; f++ {
		for bits := range uint32(1) << f.Bits() {
			if got := f.Encode(f.Decode(bits)); got != bits {
				t.Fatalf("%v: %#x came back as %#x", f, bits, got)
			}
		}
	}
}

// A value one float64 step off a tie shows whether rounding happens only once.
func TestRoundsOnceToNearestEven(t *testing.T) {
	for f := smallfloat.BF16; f <= smallfloat.F4E2M1FN; f++ {
		for lo := range f.Encode(f.Max()) {
			mid := (f.Decode(lo) + f.Decode(lo+1)) / 2
			want := [3]uint32{lo, lo + lo&1, lo + 1}
			if f == smallfloat.F8E8M0FNU {
				want[1] = lo + 1
			}
			got := [3]uint32{f.Encode(math.Nextafter(mid, 0)), f.Encode(mid), f.Encode(math.Nextafter(mid, 2*mid))}
			if got != want {
				t.Fatalf("%v around %v: got %#x, want %#x", f, mid, got, want)
			}
		}
	}
}
