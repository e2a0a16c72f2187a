#include "core/scan/solids/region.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace hullcast::scan {
namespace {

// A search follows the edge of a round shadow with this many sides at a time.
// Most often the line to the first piece that they cut off is clear.
constexpr size_t kRoundSidesPerStep = 4;
constexpr size_t kAnySides = std::numeric_limits<size_t>::max();

}  // namespace

absl::InlinedVector<Face, 3> FrontFaces(const Box3d& box) {
  absl::InlinedVector<Face, 3> faces;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.mins[axis] <= 0 && box.maxs[axis] >= 0) continue;
    Box3d bounds = box;
    bounds.mins[axis] = bounds.maxs[axis] =
        box.mins[axis] > 0 ? box.mins[axis] : box.maxs[axis];
    faces.push_back({bounds, axis});
  }
  return faces;
}

Vec3d Middle(absl::Span<const Vec3d> polygon) {
  Vec3d sum;
  for (const Vec3d& corner : polygon) sum = sum + corner;
  return sum * (1.0 / static_cast<double>(polygon.size()));
}

void Region::Reset(absl::Span<const Face> faces) {
  pieces_.Clear();
  picked_ = 0;
  for (const auto& [bounds, axis] : faces) {
    const auto [depth, u0, v0] = Rotated(bounds.mins, axis);
    const auto [same_depth, u1, v1] = Rotated(bounds.maxs, axis);
    Piece& piece = pieces_.Add() = {{u0, u1, u1, u0, u0, u0, u0, u0},
                                    {v0, v0, v1, v1, v1, v1, v1, v1},
                                    4,
                                    axis,
                                    depth,
                                    0};
    piece.priority = piece.ApparentSize();
  }
}

void Region::ResetToSilhouette(const Box3d& box) {
  pieces_.Clear();
  picked_ = 0;
  const Vec3d gaps = Max(box.mins, -box.maxs);
  const int axis = gaps.z > std::max(gaps.x, gaps.y) ? 2 : int{gaps.y > gaps.x};
  const auto [low, u0, v0] = Rotated(box.mins, axis);
  const auto [high, u1, v1] = Rotated(box.maxs, axis);
  const double near = std::max(low, 0.0) + std::min(high, 0.0);
  // Each edge is the near face's or, if the face beside it shows, the far
  // face's, made smaller by perspective.
  const double scales[] = {1, near / (low > 0 ? high : low)};
  const bool is_far[] = {v0 > 0, u1 < 0, v1 < 0, u0 > 0};
  const double us[] = {u0, u1, u1, u0};
  const double vs[] = {v0, v0, v1, v1};
  Piece& piece = pieces_.Add();
  // The last corner, which the spare ones repeat.
  piece.u.fill(us[3] * scales[is_far[3]]);
  piece.v.fill(vs[3] * scales[is_far[3]]);
  uint32_t count = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) {
    const bool before = is_far[(i + 3) % 4];
    const bool after = is_far[i];
    piece.u[count] = us[i] * scales[before];
    piece.v[count] = vs[i] * scales[before];
    count += uint32_t{before != after};
    piece.u[count] = us[i] * scales[after];
    piece.v[count++] = vs[i] * scales[after];
  }
  piece.size = count;
  piece.axis = axis;
  piece.depth = near;
  // It is larger than any part of it.
  piece.priority = std::numeric_limits<double>::max();
}

Region::Polygon Region::piece(size_t i) const {
  const Piece& piece = pieces_[i];
  Polygon polygon;
  for (uint32_t corner = 0; corner < piece.size; ++corner) {
    polygon.push_back(piece.InSpace(piece.u[corner], piece.v[corner]));
  }
  return polygon;
}

int64_t Region::Subtract(Shadow& shadow) {
  return SubtractShadow(shadow, kAnySides, 0, pieces_);
}

Vec3d Region::Pick() {
  // Priorities are not negative, so their bits sort as they do. Comparing those
  // needs no branch.
  int64_t greatest = 0;
  size_t best = 0;
  for (size_t i = FirstOfNewest(); i < size(); ++i) {
    const auto priority = std::bit_cast<int64_t>(pieces_[i].priority);
    best += (i - best) * size_t{priority >= greatest};
    greatest = std::max(greatest, priority);
  }
  picked_ = best;
  const Piece& piece = pieces_[best];
  const double spare = Piece::kMaxCorners - piece.size;
  const double share = 1.0 / piece.size;
  const auto mean = [&](const Piece::Coordinates& at) {
    return (((at[0] + at[1]) + (at[2] + at[3])) +
            ((at[4] + at[5]) + (at[6] + at[7])) - spare * at[7]) *
           share;
  };
  return piece.InSpace(mean(piece.u), mean(piece.v));
}

int64_t Region::SubtractFromNewest(Shadow& shadow) {
  // The piece that goes first has the first sides that the shadow gains.
  if (picked_ != size() - 1) std::swap(pieces_[picked_], pieces_[size() - 1]);
  return SubtractShadow(shadow,
                        shadow.is_round() ? kRoundSidesPerStep : kAnySides,
                        FirstOfNewest(), pieces_);
}

}  // namespace hullcast::scan
