#ifndef HULLCAST_CORE_MAPS_MESH_GLTF_ACCESSOR_H_
#define HULLCAST_CORE_MAPS_MESH_GLTF_ACCESSOR_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/status.h"
#include "core/geometry/vec3.h"
#include "tiny_gltf.h"

namespace hullcast::maps::mesh {

// Checks an index into one of a model's lists, whose items are called `kind`.
template <typename T>
absl::Status CheckIndex(const std::vector<T>& list, int index,
                        absl::string_view kind) {
  if (index >= 0 && index < std::ssize(list)) return absl::OkStatus();
  return Invalid(kind, " ", index, " does not exist");
}

// The elements of a glTF accessor, which may be strided, quantized or sparse.
class GltfAccessor {
 public:
  // Checks that all of it lies within its buffers. `model` must outlive it.
  static absl::StatusOr<GltfAccessor> Make(const tinygltf::Model& model,
                                           const tinygltf::Accessor& accessor);

  size_t size() const { return size_; }

  // Require an element below size(), and a component that its type has.
  double Component(size_t element, int component = 0) const;
  Vec3d Vector(size_t element) const {
    return {Component(element, 0), Component(element, 1),
            Component(element, 2)};
  }

 private:
  struct View {
    static absl::StatusOr<View> Make(const tinygltf::Model& model, int view,
                                     size_t offset, size_t count, int type,
                                     int components);
    double At(size_t element, int component) const;

    // Null if every element is 0.
    const char* data = nullptr;
    size_t stride = 0;
    int type = 0;
  };

  size_t size_ = 0;
  // What 1 is stored as, if it is normalized; else 0.
  double one_ = 0;
  View dense_;
  // The elements that replace those of `dense_`, in rising order of index.
  size_t sparse_count_ = 0;
  View sparse_indices_;
  View sparse_values_;
};

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_GLTF_ACCESSOR_H_
