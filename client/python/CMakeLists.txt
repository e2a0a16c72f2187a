# The compiled modules of the Python package. They use Python's stable ABI, so
# one build serves Python 3.11 and every later release.
if(HULLCAST_SANITIZE OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
find_package(Python3 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  return()
endif()

add_custom_target(hullcast_python)

# Builds hullcast._${name}. There are three modules, so that a Client loads none
# of the engine's libraries, and an Engine does not load gRPC.
function(hullcast_python_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  set(target hullcast_python_${name})
  add_library(${target} MODULE binding/${name}_module.cc ${arg_SOURCES})
  target_compile_definitions(${target} PRIVATE Py_LIMITED_API=0x030B0000)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${arg_PRIVATE} absl::span absl::strings Python3::Module)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python
    OUTPUT_NAME _${name}
    PREFIX ""
    SUFFIX .abi3.so)
  install(TARGETS ${target} LIBRARY DESTINATION hullcast COMPONENT wheel EXCLUDE_FROM_ALL)
  add_dependencies(hullcast_python ${target})
endfunction()

hullcast_python_module(codec
  SOURCES binding/reader.cc binding/schema.cc binding/writer.cc
  PRIVATE absl::fixed_array protobuf::libprotobuf)
hullcast_python_module(engine PRIVATE hullcast::local hullcast::proto)
hullcast_python_module(transport SOURCES binding/grpc_channel.cc PRIVATE gRPC::grpc)
