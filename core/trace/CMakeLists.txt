hullcast_library(trace
  SOURCES aim.cc convex.cc intercept.cc journey.cc launch.cc limits.cc scene.cc
          solid_set.cc sweep.cc trace.cc tree.cc world.cc
  PUBLIC hullcast::base absl::function_ref absl::inlined_vector
  PRIVATE hwy::hwy)
