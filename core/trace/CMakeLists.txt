hullcast_library(trace
  SOURCES aim.cc describe.cc flight.cc ground.cc intercept.cc normal.cc packet.cc scene.cc
          sweep.cc trace.cc
          bezier_trace.cc capsule_sweep.cc contact.cc curve.cc least_gap.cc
          path_packet.cc path_sweep.cc separation.cc
          bounce.cc contact_set.cc landing.cc launches.cc opening.cc slide.cc touch.cc volumes.cc
  PUBLIC hullcast::solids
  PRIVATE hwy::hwy)
