#include "core/maps/mesh/gltf_accessor.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/maps/scanning.h"

namespace hullcast::maps::mesh {

absl::StatusOr<GltfAccessor::View> GltfAccessor::View::Make(
    const tinygltf::Model& model, int view, size_t offset, size_t count,
    int type, int components) {
  HULLCAST_RETURN_IF_ERROR(CheckIndex(model.bufferViews, view, "bufferView"));
  const tinygltf::BufferView& range = model.bufferViews[view];
  HULLCAST_RETURN_IF_ERROR(CheckIndex(model.buffers, range.buffer, "buffer"));
  const std::vector<unsigned char>& bytes = model.buffers[range.buffer].data;
  if (type < TINYGLTF_COMPONENT_TYPE_BYTE ||
      type > TINYGLTF_COMPONENT_TYPE_FLOAT ||
      type == TINYGLTF_COMPONENT_TYPE_INT) {
    return Invalid("componentType ", type, " is not one of glTF's");
  }
  const size_t size =
      size_t{1} * tinygltf::GetComponentSizeInBytes(type) * components;
  const size_t stride = range.byteStride == 0 ? size : range.byteStride;
  if (count == 0) return View{};
  if (range.byteOffset + range.byteLength > bytes.size() || stride < size ||
      offset + (count - 1) * stride + size > range.byteLength) {
    return Invalid("does not fit in bufferView ", view, " and its buffer");
  }
  return View{reinterpret_cast<const char*>(&bytes[range.byteOffset + offset]),
              stride, type};
}

double GltfAccessor::View::At(size_t element, int component) const {
  if (data == nullptr) return 0;
  const auto load = [&]<typename T>(T) -> double {
    return LoadValue<T>(data + element * stride + component * sizeof(T));
  };
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return load(int8_t{});
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return load(uint8_t{});
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return load(int16_t{});
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return load(uint16_t{});
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return load(uint32_t{});
    default:
      return load(float{});
  }
}

absl::StatusOr<GltfAccessor> GltfAccessor::Make(
    const tinygltf::Model& model, const tinygltf::Accessor& accessor) {
  const int type = accessor.componentType;
  const int components = tinygltf::GetNumComponentsInType(accessor.type);
  GltfAccessor result;
  result.size_ = accessor.count;
  if (accessor.normalized && type <= TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT) {
    const bool is_signed = type == TINYGLTF_COMPONENT_TYPE_BYTE ||
                           type == TINYGLTF_COMPONENT_TYPE_SHORT;
    const int bits = 8 * tinygltf::GetComponentSizeInBytes(type);
    result.one_ = std::exp2(is_signed ? bits - 1 : bits) - 1;
  }
  if (accessor.bufferView >= 0) {
    HULLCAST_ASSIGN_OR_RETURN(
        result.dense_,
        View::Make(model, accessor.bufferView, accessor.byteOffset,
                   accessor.count, type, components));
  }
  if (!accessor.sparse.isSparse) return result;
  const auto& [indices, values] =
      std::tie(accessor.sparse.indices, accessor.sparse.values);
  result.sparse_count_ = accessor.sparse.count;
  HULLCAST_ASSIGN_OR_RETURN(
      result.sparse_indices_,
      View::Make(model, indices.bufferView, indices.byteOffset,
                 result.sparse_count_, indices.componentType, 1));
  HULLCAST_ASSIGN_OR_RETURN(
      result.sparse_values_,
      View::Make(model, values.bufferView, values.byteOffset,
                 result.sparse_count_, type, components));
  for (size_t i = 1; i < result.sparse_count_; ++i) {
    if (!(result.sparse_indices_.At(i - 1, 0) <
          result.sparse_indices_.At(i, 0))) {
      return Invalid("its sparse indices do not rise");
    }
  }
  return result;
}

double GltfAccessor::Component(size_t element, int component) const {
  const auto wanted = static_cast<double>(element);
  const auto places = std::views::iota(size_t{0}, sparse_count_);
  const auto index_at = [&](size_t i) { return sparse_indices_.At(i, 0); };
  const auto found = std::ranges::lower_bound(places, wanted, {}, index_at);
  const bool replaced = found != places.end() && index_at(*found) == wanted;
  const double value = replaced ? sparse_values_.At(*found, component)
                                : dense_.At(element, component);
  return one_ == 0 ? value : std::max(value / one_, -1.0);
}

}  // namespace hullcast::maps::mesh
