// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @async_start(%a: tensor<4xf32>) {
  // expected-error @+1 {{not stablehlo.iota}}
  "stablehlo.async_start"(%a) ({
  ^bb0(%x: tensor<4xf32>):
    %y = stablehlo.iota dim = 0 : tensor<2xf32>
    stablehlo.return %y : tensor<2xf32>
  }) : (tensor<4xf32>) -> !stablehlo.future<tensor<2xf32>>
  return
}

// -----
func.func @async_start(%a: tensor<5xf32>) {
  // expected-error @+1 {{the region takes}}
  "stablehlo.async_start"(%a) ({
  ^bb0(%x: tensor<4xf32>):
    %y = stablehlo.slice %x [0:2] : (tensor<4xf32>) -> tensor<2xf32>
    stablehlo.return %y : tensor<2xf32>
  }) : (tensor<5xf32>) -> !stablehlo.future<tensor<2xf32>>
  return
}

// -----
func.func @async_start(%a: tensor<4xf32>) {
  // expected-error @+1 {{one op and a return}}
  "stablehlo.async_start"(%a) ({
  ^bb0(%x: tensor<4xf32>):
    %y = stablehlo.slice %x [0:2] : (tensor<4xf32>) -> tensor<2xf32>
    %z = stablehlo.abs %y : tensor<2xf32>
    stablehlo.return %y : tensor<2xf32>
  }) : (tensor<4xf32>) -> !stablehlo.future<tensor<2xf32>>
  return
}

// -----
func.func @async_done(%a: !stablehlo.future<tensor<2xf32>>) {
  // expected-error @+1 {{give tensor<2xf32>}}
  "stablehlo.async_done"(%a) : (!stablehlo.future<tensor<2xf32>>) -> tensor<3xf32>
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @composite_c1(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.composite "op" %a {composite_attributes = {n = 1}, decomposition = @callee, version = 2 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @composite_c2(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.composite "my.op" %a {composite_attributes = {n = 1}, decomposition = @absent, version = 2 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @composite_c3(%a: tensor<3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.composite "my.op" %a {composite_attributes = {n = 1}, decomposition = @callee, version = 2 : i32} : (tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @composite_c4(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.composite "my.op" %a {composite_attributes = {n = 1}, decomposition = @callee, version = 2 : i32} : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{api_version must be 0 to 4}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 5 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{backend_config must be}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 2 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{must both be given}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], other = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{must have length 2}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{must be a permutation}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[1, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{names operand 2}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 2, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{part [1] of the results}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [1], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{part [0] of operand 0}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = [0]>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @custom_call(%a: tensor<2x3xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{must be one type}}
  stablehlo.custom_call @kernel(%a, %b) {api_version = 4 : i32, backend_config = {n = 1}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[]> : tensor<0xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 1, operand_tuple_indices = []>]} : (tensor<2x3xf32>, !stablehlo.token) -> tuple<tensor<2x3xf32>>
  return
}

// -----
func.func @infeed_c1(%a: !stablehlo.token) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.infeed"(%a) {infeed_config = "q", layout = [[0]]} : (!stablehlo.token) -> ()
  return
}

// -----
func.func @infeed_c2(%a: !stablehlo.token) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.infeed"(%a) {infeed_config = "q", layout = [[0]]} : (!stablehlo.token) -> (!stablehlo.token, !stablehlo.token)
  return
}

// -----
func.func @infeed_c3(%a: !stablehlo.token) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.infeed"(%a) {infeed_config = "q", layout = [[0]]} : (!stablehlo.token) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----
func.func @infeed(%a: !stablehlo.token) {
  // expected-error @+1 {{layout must have length 1}}
  "stablehlo.infeed"(%a) {infeed_config = "q", layout = []} : (!stablehlo.token) -> (tensor<2xf32>, !stablehlo.token)
  return
}

// -----
func.func @recv_c1(%a: !stablehlo.token) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.recv"(%a) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>, is_host_transfer = false} : (!stablehlo.token) -> (tensor<2xf32>, !stablehlo.token)
  return
}

// -----
func.func @send_c1(%a: tensor<2xf32>, %b: !stablehlo.token) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.send"(%a, %b) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xf32>, !stablehlo.token) -> !stablehlo.token
  return
}

// -----
func.func @rng_c1(%a: tensor<f16>, %b: tensor<f32>) {
  %c = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C1)}}
  stablehlo.rng %a, %b, %c, distribution = NORMAL : (tensor<f16>, tensor<f32>, tensor<2xi64>) -> tensor<2x3xf32>
  return
}

// -----
func.func @rng_c2(%a: tensor<i32>, %b: tensor<i32>) {
  %c = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C2)}}
  stablehlo.rng %a, %b, %c, distribution = NORMAL : (tensor<i32>, tensor<i32>, tensor<2xi64>) -> tensor<2x3xi32>
  return
}

// -----
func.func @rng_c1(%a: tensor<f32>, %b: tensor<f32>) {
  %c = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C1 or C3)}}
  stablehlo.rng %a, %b, %c, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<3x2xf32>
  return
}

// -----
func.func @rng_bit_generator_c1(%a: tensor<2xui64>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.rng_bit_generator %a, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<3xui64>, tensor<4xui32>)
  return
}
