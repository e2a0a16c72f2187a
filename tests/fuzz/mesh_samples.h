// One small room in every mesh format, and a small OctoMap.

#ifndef HULLCAST_TESTS_FUZZ_MESH_SAMPLES_H_
#define HULLCAST_TESTS_FUZZ_MESH_SAMPLES_H_

#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tests/fuzz/samples.h"

namespace hullcast::fuzz {

// The little-endian bytes of `values`.
template <typename T>
std::string Packed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()),
          values.size() * sizeof(T)};
}

std::string Glb(std::string json, std::string buffer);

// Each sample of a mesh format is the triangles (0, 0, 0), (8, 0, 0), (8, 8, 0)
// and (0, 0, 0), (8, 8, 0), (0, 8, 2), in the file's own coordinates.
std::vector<MapTarget> MeshTargets();

}  // namespace hullcast::fuzz

#endif  // HULLCAST_TESTS_FUZZ_MESH_SAMPLES_H_
