module @builtin attributes {
  my.numbers = [-1 : i4, -1 : i8, 65535 : ui16, -7 : si32, 3 : index, -1 : i100, true, 1.5 : bf16, 0x7FC00001 : f32, -2.0, 1.0 : f80, 1.0 : f128, 0.5 : f8E5M2],
  my.text = ["", "caf\C3\A9\00", "typed" : i32, @a, @a::@b, unit, {x = 1 : i32}],
  my.arrays = [array<i1: true, false>, array<i8: -1>, array<i64>, array<f32: 1.5>],
  my.dense = [dense<true> : tensor<30xi1>, dense<[true, false, true]> : tensor<3xi1>, dense<[-1, 2]> : tensor<2xi4>, dense<> : tensor<0xi32>,
    dense<(1.0, 2.0)> : tensor<complex<f32>>, dense<[1, 2]> : vector<2xi32>, dense<["a", "b"]> : tensor<2x!my.string>, dense<"a"> : tensor<2x!my.string>,
    sparse<[[0, 1], [1, 0]], [1, 2]> : tensor<2x2xi32>, dense_resource<blob> : tensor<2xi16>],
  my.types = [none, tuple<i1, index>, (f16) -> (), tensor<*xf64>, tensor<?x2xf32, "enc">, memref<2x?xf32>, memref<2xf32, strided<[2]>, 1>,
    memref<*xf32>, memref<*xf32, 2>, vector<2x3xi8>, vector<[2]x3xi8>, !my.type<1>],
  my.others = [affine_map<(d0)[s0] -> (d0 + s0)>, distinct[0]<unit>, distinct[1]<unit>, distinct[0]<unit>, #my.attr<1>]
} {
  // A graph region uses a value before its definition.
  "my.use"(%late) : (i32) -> () loc("name"("file.py":1:2))
  %late = "my.def"() {a = 1} : () -> i32 loc(callsite("callee" at fused<"why">["a.py":3:4, "b.py":5:6]))
  "my.function"() ({
  ^entry(%x: i32 loc("x"), %y: f32 loc(unknown)):
    "my.branch"(%x, %late)[^second, ^second] : (i32, i32) -> ()
  ^first:
    "my.nested"(%pair#1) ({
      "my.use"(%y, %pair#0) : (f32, i1) -> ()
    }, {
    }) : (i8) -> ()
    "my.return"() : () -> ()
  ^second:
    %pair:2 = "my.pair"(%x, %x, %x) : (i32, i32, i32) -> (i1, i8)
    "my.branch"()[^first] : () -> ()
  }) : () -> ()
  module @isolated {
    %0 = "my.def"() : () -> i32
    %1 = builtin.unrealized_conversion_cast %0 : i32 to i32
  }
}
{-#
  dialect_resources: { builtin: { blob: "0x1000000001000200" } }
#-}
