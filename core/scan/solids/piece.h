// Convex polygons in planes that are perpendicular to an axis.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_PIECE_H_
#define HULLCAST_CORE_SCAN_SOLIDS_PIECE_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/geometry/vec3.h"

namespace hullcast::scan {

// A vector's coordinates, from `axis` on and round again.
inline std::array<double, 3> Rotated(Vec3d vector, int axis) {
  const double ring[] = {vector.x, vector.y, vector.z, vector.x, vector.y};
  return {ring[axis], ring[axis + 1], ring[axis + 2]};
}

// The spare corners repeat the last one. So loops can run over all of them,
// in SIMD lanes and with no branch on the size.
struct alignas(64) Piece {
  static constexpr uint32_t kMaxCorners = 8;
  using Coordinates = std::array<double, kMaxCorners>;

  Vec3d InSpace(double at_u, double at_v) const {
    // Indexing the coordinates instead would branch, or stall on memory.
    static constexpr Vec3d kUnits[] = {
        {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
    return kUnits[axis] * depth + kUnits[axis + 1] * at_u +
           kUnits[axis + 2] * at_v;
  }

  // In proportion to the volume of its pyramid, and so to how large it looks.
  double ApparentSize() const {
    const auto quad = [&](int a, int b, int c) {
      return (u[b] - u[0]) * (v[c] - v[a]) - (v[b] - v[0]) * (u[c] - u[a]);
    };
    return std::abs((quad(1, 2, 3) + quad(3, 4, 5) + quad(5, 6, 7)) * depth);
  }

  // The corners, along the two axes that follow `axis`.
  Coordinates u;
  Coordinates v;
  uint32_t size;
  int axis;
  // The coordinate along `axis`.
  double depth;
  // A search takes the greatest first.
  double priority;
};

// Unlike a vector, it lets a piece be written first and kept or not afterwards,
// which needs no branch.
class PieceList {
 public:
  size_t size() const { return size_; }
  Piece& operator[](size_t i) { return storage_[i]; }
  const Piece& operator[](size_t i) const { return storage_[i]; }

  // The place after the last. This may move the pieces.
  Piece& Next() {
    if (size_ == capacity_) [[unlikely]] {
      capacity_ = 2 * capacity_ + 4;
      storage_.resize(capacity_);
    }
    return storage_[size_];
  }
  // Adds that place, and returns it.
  Piece& Add() {
    Piece& piece = Next();
    ++size_;
    return piece;
  }
  // At most to one more than size(), after Next().
  void Resize(size_t size) { size_ = size; }

  void Clear() {
    // One hard view should not tie up memory for good.
    if (capacity_ > kUsualPieces) *this = {};
    size_ = 0;
  }

 private:
  // Nearly every view needs fewer pieces than this.
  static constexpr size_t kUsualPieces = 128;

  std::vector<Piece> storage_;
  size_t capacity_ = 0;
  size_t size_ = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_PIECE_H_
