hullcast_library(base
  SOURCES budget.cc instruction_set.cc text.cc
  PUBLIC absl::span absl::status absl::statusor absl::strings absl::str_format
  PRIVATE hwy::hwy)

# Highway compiles every kernel once for each instruction set that is left.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # That is NEON alone. The kernels keep vectors in structs, which SVE forbids.
  set(disabled "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
  # This turns off Highway's run-time dispatch. With it, NEON would need the AES
  # instructions, which a Raspberry Pi 4 lacks, and GCC would reject those structs.
  target_compile_definitions(hullcast_base PUBLIC "$<BUILD_INTERFACE:TOOLCHAIN_MISS_SYS_AUXV_H>")
else()
  # SSSE3 without SSE4 is too rare to be worth a copy.
  set(disabled "HWY_SSSE3")
  # These add instructions for bytes and 16-bit floats, which no kernel needs.
  if(hwy_VERSION VERSION_GREATER_EQUAL 1.2)
    string(APPEND disabled "|HWY_AVX3_ZEN4|HWY_AVX3_SPR")
  endif()
endif()
target_compile_definitions(hullcast_base PUBLIC
  "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=${disabled}>")
