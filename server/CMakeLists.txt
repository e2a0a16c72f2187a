find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Free of gRPC and protobuf, so that ThreadSanitizer can check it.
hullcast_library(workers
  SOURCES scheduler/admission_queue.cc scheduler/job.cc scheduler/memory_budget.cc
          scheduler/memory_monitor.cc scheduler/resources.cc scheduler/worker_pool.cc
  PUBLIC hullcast::base Threads::Threads)

add_subdirectory(service)

# From a request's bytes to its response's, with no gRPC.
hullcast_library(request
  SOURCES request/rpc_job.cc request/unknown_fields.cc request/wire_format.cc
  PUBLIC hullcast::service hullcast::workers absl::inlined_vector)

# The service in the caller's own process.
hullcast_library(local
  SOURCES local/local_service.cc
  PUBLIC hullcast::base
  PRIVATE hullcast::request)

# Apart, so that the benchmark's echo pays for messages just what the server does.
hullcast_library(wire SOURCES transport/wire.cc PUBLIC hullcast::request gRPC::grpc++)
# Reflection needs the service's descriptor. No code names it, so the linker
# would leave it in the archive.
target_link_libraries(hullcast_wire INTERFACE $<TARGET_OBJECTS:hullcast_proto>)

hullcast_library(server
  SOURCES transport/event_loop.cc transport/grpc_log.cc transport/health_call.cc
          transport/listener.cc transport/load_shedding.cc transport/log.cc
          transport/map_reports.cc transport/metrics.cc transport/query_call.cc
          transport/security.cc transport/server.cc transport/stall_detector.cc
          transport/tls.cc
  PUBLIC hullcast::common hullcast::service hullcast::workers
  PRIVATE hullcast::wire absl::flat_hash_map absl::time gRPC::grpc++
          gRPC::grpc++_reflection OpenSSL::Crypto OpenSSL::SSL prometheus-cpp::pull
          spdlog::spdlog)

# The guard replaces operator new, which no library should do.
add_executable(hullcast-server main.cc scheduler/allocation_guard.cc)
target_link_libraries(hullcast-server PRIVATE hullcast::server hullcast::usage absl::flags_parse)
