find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET GLOBAL assimp)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET GLOBAL tinygltf)

hullcast_library(mesh_maps
  SOURCES
    assimp.cc
    builder.cc
    child_process.cc
    conventions.cc
    counter_strike.cc
    dae.cc
    formats.cc
    gltf.cc
    gltf_accessor.cc
    gltf_file.cc
    layers.cc
    obj.cc
    octomap.cc
    ply.cc
    rounding.cc
    stl.cc
    triangulation.cc
  PUBLIC hullcast::map_files hullcast::solid_maps absl::flat_hash_map
  PRIVATE absl::cleanup absl::str_format nlohmann_json::nlohmann_json PkgConfig::assimp
          PkgConfig::tinygltf)
