pkg_check_modules(gmpxx REQUIRED IMPORTED_TARGET GLOBAL gmpxx)

hullcast_library(bezier
  SOURCES
    ../geometry/integer_polynomial.cc
    ../geometry/predicates.cc
    areas.cc
    batch_verdicts.cc
    blocked_region.cc
    blocked_spans.cc
    check.cc
    decomposition.cc
    decomposition_cells.cc
    decomposition_search.cc
    distance.cc
    exact_contact.cc
    footprint.cc
    footprint_sweep.cc
    live_obstacles.cc
    moves.cc
    obstacles.cc
    prefilter.cc
    signed_distance.cc
    work_log.cc
  PUBLIC hullcast::base absl::function_ref absl::inlined_vector
  PRIVATE hwy::hwy PkgConfig::gmpxx)

hullcast_library(outlines
  SOURCES outline/band_scene.cc outline/nearby_solids.cc outline/outline.cc outline/section.cc
  PUBLIC hullcast::bezier hullcast::solids absl::flat_hash_set)
