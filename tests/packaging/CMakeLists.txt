# Never built here. This tells clang-tidy how the consumer's sources compile.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/use_client.cc consumer/use_core.cc)
target_link_libraries(consumer_sources PRIVATE hullcast::client hullcast::core)
