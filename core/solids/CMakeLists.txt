hullcast_library(solids
  SOURCES bvh.cc convex.cc limits.cc scene.cc solid_set.cc traversal.cc
          triangle_planes.cc triangle_store.cc world.cc
  PUBLIC hullcast::base absl::function_ref absl::inlined_vector
  PRIVATE hwy::hwy)
