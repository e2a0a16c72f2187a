hullcast_library(base
  SOURCES address.cc budget.cc instruction_set.cc text.cc
  PUBLIC absl::span absl::status absl::statusor absl::strings absl::str_format
  PRIVATE hwy::hwy)

# SSSE3 without SSE4 is too rare to be worth a copy of every kernel.
target_compile_definitions(hullcast_base PUBLIC
  "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=HWY_SSSE3>")

# What the two programs share.
hullcast_library(usage SOURCES usage.cc PUBLIC hullcast::base absl::flags absl::synchronization)
target_compile_definitions(hullcast_usage PRIVATE HULLCAST_VERSION="${PROJECT_VERSION}")
hullcast_library(secrets SOURCES secrets.cc PUBLIC hullcast::base PRIVATE hullcast::map_files)
