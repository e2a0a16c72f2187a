hullcast_library(base
  SOURCES budget.cc
  PUBLIC absl::span absl::status absl::statusor absl::strings absl::str_format)

# SSSE3 without SSE4 is too rare to be worth a copy of every kernel.
target_compile_definitions(hullcast_base PUBLIC
  "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=HWY_SSSE3>")
