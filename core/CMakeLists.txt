add_subdirectory(base)
add_subdirectory(solids)
add_subdirectory(trace)
add_subdirectory(bezier)
add_subdirectory(scan)
add_subdirectory(maps)
add_subdirectory(engine)

# The engine and all that it needs, with no gRPC and no protobuf.
add_library(hullcast_core INTERFACE)
add_library(hullcast::core ALIAS hullcast_core)
set_target_properties(hullcast_core PROPERTIES EXPORT_NAME core)
target_link_libraries(hullcast_core INTERFACE hullcast::engine)
