# Built only by `./dev bench`.
add_executable(bench-in-process EXCLUDE_FROM_ALL in_process.cc)
target_link_libraries(bench-in-process PRIVATE hullcast::rpcs hullcast::workers)

add_executable(peer-echo EXCLUDE_FROM_ALL ../peers/echo/echo_server.cc)
target_link_libraries(peer-echo PRIVATE hullcast::proto gRPC::grpc++)

add_custom_target(bench DEPENDS bench-in-process hullcast hullcast-server peer-echo)
add_dependencies(bench peer-voxel)
