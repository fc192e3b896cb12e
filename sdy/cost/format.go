package cost

import (
	"math"
	"strconv"
)

// FormatBytes returns such text as "1.5 MiB".
func FormatBytes(n float64) string {
	return scaled(n, 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
}

// FormatFlops returns such text as "1.5 Gflop".
func FormatFlops(n float64) string {
	return scaled(n, 1000, "flop", "kflop", "Mflop", "Gflop", "Tflop", "Pflop", "Eflop")
}

// FormatSeconds returns such text as "1.5 ms".
func FormatSeconds(n float64) string { return scaled(n*1e9, 1000, "ns", "us", "ms", "s") }

// scaled rounds n to three digits in the largest unit that it fills.
func scaled(n, step float64, units ...string) string {
	for ; n >= step && len(units) > 1; units = units[1:] {
		n /= step
	}
	if n >= 100 {
		return strconv.FormatFloat(math.Round(n), 'g', 6, 64) + " " + units[0]
	}
	return strconv.FormatFloat(n, 'g', 3, 64) + " " + units[0]
}
