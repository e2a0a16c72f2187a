# Somebody else's project. The tests build a copy of it outside the checkout.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

set(COMPONENT core CACHE STRING "core or client")
set(REPOSITORY "" CACHE STRING "Fetch Hullcast from this git URL instead of finding it installed")

if(REPOSITORY)
  include(FetchContent)
  string(COMPARE EQUAL ${COMPONENT} client service)
  set(HULLCAST_BUILD_SERVICE ${service} CACHE BOOL "")
  FetchContent_Declare(hullcast GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(hullcast)
else()
  find_package(hullcast 0.1 REQUIRED COMPONENTS ${COMPONENT})
endif()

add_executable(consumer use_${COMPONENT}.cc)
target_link_libraries(consumer PRIVATE hullcast::${COMPONENT})
