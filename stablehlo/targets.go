package stablehlo

import "strings"

// LapackRoutine returns the routine behind the target of a custom call to LAPACK,
// cuSOLVER or hipSOLVER, under its name for real numbers: "orgqr" for both
// "lapack_zungqr_ffi" and "cusolver_orgqr_ffi". For other targets it returns "".
func LapackRoutine(target string) string {
	target, isFFI := strings.CutSuffix(target, "_ffi")
	library, routine, _ := strings.Cut(target, "_")
	switch {
	case !isFFI || routine == "":
		return ""
	case library == "lapack":
		routine = routine[1:] // s, d, c or z
	case library != "cusolver" && library != "hipsolver":
		return ""
	}
	if rest, unitary := strings.CutPrefix(routine, "un"); unitary {
		return "or" + rest
	} else if rest, hermitian := strings.CutPrefix(routine, "he"); hermitian {
		return "sy" + rest
	}
	return routine
}

// IsPythonCallback reports whether a custom call runs Python on the host.
func IsPythonCallback(target string) bool {
	return strings.HasPrefix(target, "xla_") && strings.Contains(target, "_python_") && strings.HasSuffix(target, "_callback")
}
