find_package(Threads REQUIRED)

hullcast_library(engine
  SOURCES background_thread.cc check_query.cc engine.cc loaded_map.cc loading.cc
          outline_store.cc presets.cc path_query.cc scan_query.cc shapes.cc trace_query.cc
  PUBLIC hullcast::maps hullcast::outlines hullcast::scan hullcast::trace absl::time
  PRIVATE Threads::Threads)
