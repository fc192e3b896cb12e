// RUN: sdy-opt %s --split-input-file --verify-diagnostics --convert-scf-to-cf

func.func @yield(%n: index, %x: f32) {
  %r = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    scf.yield %i : index // expected-error {{passes on (index), but scf.for takes (f32)}}
  }
  return
}

// -----
func.func @no_else(%c: i1) {
  %r = scf.if %c -> i1 { // expected-error {{needs an else region}}
    scf.yield %c : i1
  }
  return
}

// -----
func.func @terminator(%c: i1) {
  // expected-error @+1 {{region 0 must end in scf.condition}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----
func.func @branch(%c: i1) {
  cf.cond_br %c, ^a(%c : i1), ^a // expected-error {{passes on (), but its target takes (i1)}}
^a(%x: i1):
  return
}

// -----
func.func @cases(%n: i8) {
  // expected-error @+1 {{case_values must be a dense vector<1xi8>}}
  "cf.switch"(%n)[^a, ^a] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^a:
  return
}

// -----
func.func @cast(%n: i8) {
  %0 = arith.extsi %n : i8 to i8 // expected-error {{i8 must be wider than i8}}
  return
}

// -----
func.func @signed(%n: ui8) {
  %0 = arith.addi %n, %n : ui8 // expected-error {{must be a signless integer}}
  return
}

// -----
func.func @one_block(%n: tensor<i32>, %c: i1) {
  "stablehlo.case"(%n) ({
    scf.if %c {} // expected-error {{a region of stablehlo.case has only one block}}
    stablehlo.return
  }) : (tensor<i32>) -> ()
  return
}
