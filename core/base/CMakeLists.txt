hullcast_library(base
  SOURCES budget.cc instruction_set.cc text.cc
  PUBLIC absl::span absl::status absl::statusor absl::strings absl::str_format
  PRIVATE hwy::hwy)

# SSSE3 without SSE4 is too rare to be worth a copy of every kernel.
target_compile_definitions(hullcast_base PUBLIC
  "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=HWY_SSSE3>")
