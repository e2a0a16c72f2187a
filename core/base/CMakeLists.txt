hullcast_library(base
  SOURCES budget.cc instruction_set.cc text.cc
  PUBLIC absl::span absl::status absl::statusor absl::strings absl::str_format
  PRIVATE hwy::hwy)

# Highway compiles every kernel once for each instruction set that is left.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # The kernels keep vectors in structs and arrays, which SVE's cannot be.
  set(disabled "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
  set(half_floats "HWY_NEON_BF16")
else()
  # SSSE3 without SSE4 is too rare to be worth a copy.
  set(disabled "HWY_SSSE3")
  set(half_floats "HWY_AVX3_ZEN4|HWY_AVX3_SPR")
endif()
# These add instructions for bytes and 16-bit floats, which no kernel needs.
if(hwy_VERSION VERSION_GREATER_EQUAL 1.2)
  string(APPEND disabled "|${half_floats}")
endif()
target_compile_definitions(hullcast_base PUBLIC
  "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=${disabled}>")
