hullcast_library(trace
  SOURCES aim.cc convex.cc ground.cc intercept.cc journey.cc launch.cc limits.cc
          normal.cc scene.cc solid_set.cc sweep.cc trace.cc tree.cc world.cc
  PUBLIC hullcast::base absl::function_ref absl::inlined_vector
  PRIVATE hwy::hwy)
