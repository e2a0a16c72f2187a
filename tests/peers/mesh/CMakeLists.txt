find_library(EMBREE_LIBRARY NAMES embree4 embree3)
find_package(Bullet)
if(EMBREE_LIBRARY AND BULLET_FOUND)
  add_executable(peer-mesh peers.cc)
  target_compile_options(peer-mesh PRIVATE -march=native -ffp-contract=fast)
  target_include_directories(peer-mesh SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(peer-mesh PRIVATE
    ${EMBREE_LIBRARY} ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
endif()
