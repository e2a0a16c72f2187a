# The compiled part of hullcast.Engine. It uses Python's stable ABI, so one build
# serves Python 3.11 and every later release.
if(HULLCAST_SANITIZE OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
find_package(Python3 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  return()
endif()

add_library(hullcast_python MODULE
  binding/module.cc binding/reader.cc binding/schema.cc binding/writer.cc)
target_compile_definitions(hullcast_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(hullcast_python PRIVATE hullcast::local hullcast::proto Python3::Module)
target_link_options(hullcast_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(hullcast_python PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python
  OUTPUT_NAME _engine
  PREFIX ""
  SUFFIX .abi3.so)
install(TARGETS hullcast_python LIBRARY DESTINATION hullcast COMPONENT wheel EXCLUDE_FROM_ALL)
