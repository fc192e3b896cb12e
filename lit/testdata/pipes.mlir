// RUN: upper < %s \
// RUN:   | FileCheck %s --implicit-check-not={{Q{2,3}Z}}X
// RUN: upper < %S/Inputs/word.mlir > %t && FileCheck %s --check-prefix=WORD --input-file %t

// CHECK: {{^}}FUNC.FUNC @MAIN
// WORD: {{^}}TILE
func.func @main()
