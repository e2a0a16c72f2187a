# What `cmake --install` and CPack ship: the component `programs`, and the
# component `development` with the libraries, headers and protos.

include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hullcast)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/hullcast)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)

# What programs include. Only these are installed, with what they include in turn.
set(public_headers core/engine/engine.h core/maps/catalog.h core/trace/trace.h)

# Appends the targets of `folder` and its subfolders to `core_targets`.
function(hullcast_collect_targets folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  list(APPEND core_targets ${targets})
  foreach(subfolder IN LISTS subfolders)
    hullcast_collect_targets(${subfolder})
  endforeach()
  set(core_targets ${core_targets} PARENT_SCOPE)
endfunction()

set(core_targets "")
hullcast_collect_targets(${PROJECT_SOURCE_DIR}/core)
install(TARGETS ${core_targets} EXPORT hullcast-core)
install(EXPORT hullcast-core NAMESPACE hullcast:: DESTINATION ${config_folder})

# The libraries are static, so their users link what they link.
set(pkg_config_checks "")
foreach(target IN LISTS core_targets)
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "PkgConfig::[^>;]+" modules "${libraries}")
  list(TRANSFORM modules REPLACE "PkgConfig::" "")
  foreach(name IN LISTS modules)
    string(APPEND pkg_config_checks
           "pkg_check_modules(${name} QUIET REQUIRED IMPORTED_TARGET ${${name}_MODULE_NAME})\n")
  endforeach()
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/hullcast-config.cmake.in hullcast-config.cmake @ONLY)
write_basic_package_version_file(hullcast-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hullcast-config.cmake
              ${PROJECT_BINARY_DIR}/hullcast-config-version.cmake
        DESTINATION ${config_folder})

if(HULLCAST_BUILD_SERVICE)
  install(TARGETS hullcast hullcast-server COMPONENT programs)
  install(TARGETS hullcast_client hullcast_common hullcast_proto EXPORT hullcast-client)
  install(EXPORT hullcast-client NAMESPACE hullcast:: DESTINATION ${config_folder})
  list(APPEND public_headers client/client.h)
  install(DIRECTORY proto/hullcast ${PROJECT_BINARY_DIR}/proto/hullcast
          DESTINATION ${header_folder} FILES_MATCHING PATTERN *.h PATTERN *.proto)
endif()

set(installed_headers "")
while(public_headers)
  list(POP_FRONT public_headers header)
  list(APPEND installed_headers ${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${header_folder}/${folder})
  file(STRINGS ${header} includes REGEX "^#include \"(core|client)/")
  list(TRANSFORM includes REPLACE ".*\"(.*)\".*" "\\1")
  list(APPEND public_headers ${includes})
  list(REMOVE_ITEM public_headers ${installed_headers})
endwhile()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${installed_headers})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Hullcast project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME hullcast)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The server and its command-line client.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libhullcast-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The C++ client, the geometry core and the protos.")

# The development package needs what the build needs, which `dev` lists.
file(READ ${PROJECT_SOURCE_DIR}/dev dev_script)
string(REGEX MATCH "build_packages=\\([^)]*" build_packages "${dev_script}")
string(REGEX MATCHALL "[^ \n]+-dev|pkg-config|protobuf-compiler-grpc" needed "${build_packages}")
list(JOIN needed ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS)
set(CPACK_COMPONENTS_ALL development programs)  # Not the wheel's module.
include(CPack)
