hullcast_library(trace
  SOURCES aim.cc flight.cc ground.cc intercept.cc normal.cc packet.cc scene.cc sweep.cc trace.cc
  PUBLIC hullcast::solids
  PRIVATE hwy::hwy)
