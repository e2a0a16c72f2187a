# Built only by `./dev bench`.
add_executable(bench-in-process EXCLUDE_FROM_ALL in_process.cc)
target_link_libraries(bench-in-process PRIVATE hullcast::server)

add_executable(peer-echo EXCLUDE_FROM_ALL ../peers/echo/echo_server.cc)
target_link_libraries(peer-echo PRIVATE hullcast::wire)

add_executable(bench-frame EXCLUDE_FROM_ALL frame.cc)
target_link_libraries(bench-frame PRIVATE hullcast::core)

add_executable(bench-cells EXCLUDE_FROM_ALL cells.cc)
target_link_libraries(bench-cells PRIVATE hullcast::maps)

add_executable(peer-planar EXCLUDE_FROM_ALL ../peers/planar/peers.cc)
target_compile_options(peer-planar PRIVATE -O3 -march=native -ffp-contract=fast)
target_compile_definitions(peer-planar PRIVATE BOOST_ALLOW_DEPRECATED_HEADERS)
target_link_libraries(peer-planar PRIVATE geos_c)

add_custom_target(bench DEPENDS bench-in-process hullcast hullcast-server peer-echo)
add_dependencies(bench peer-voxel sight-twin)
add_dependencies(bench bench-cells bench-frame peer-planar)
if(TARGET hullcast_python)
  add_dependencies(bench hullcast_python)
endif()
if(TARGET peer-mesh)
  add_dependencies(bench peer-mesh)
endif()
