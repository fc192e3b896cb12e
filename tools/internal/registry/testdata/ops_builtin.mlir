// The round-trip test demands that this file prints as it is written.
module @outer attributes {my.note = "kept"} {
  func.func private @declared(i32) -> i32
  func.func @main(%arg0: i32) -> i64 {
    %0 = call @declared(%arg0) : (i32) -> i32
    %f = constant @declared : (i32) -> i32
    %1 = call_indirect %f(%0) : (i32) -> i32
    %2 = builtin.unrealized_conversion_cast %1 : i32 to i64
    return %2 : i64
  }
}
