#include "core/scan/solids/region.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace hullcast::scan {
namespace {

// A search works on this many of the newest pieces.
constexpr size_t kNewestPieces = 24;
// It follows the edge of a round shadow with this many sides at a time. Most
// often the line to the first piece that they cut off is clear.
constexpr size_t kRoundSidesPerStep = 4;

// Nearly every view needs fewer pieces than this.
constexpr size_t kUsualPieces = 256;

constexpr int64_t kStepsPerCorner = 4;

// A vector's coordinates, from `axis` on and round again.
std::array<double, 3> Rotated(Vec3d vector, int axis) {
  const double ring[] = {vector.x, vector.y, vector.z, vector.x, vector.y};
  return {ring[axis], ring[axis + 1], ring[axis + 2]};
}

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

Vec3d Region::Piece::InSpace(Point point) const {
  const double ring[] = {point.u, point.v, depth, point.u, point.v};
  return {ring[2 - axis], ring[3 - axis], ring[4 - axis]};
}

Shadow::Points Region::Piece::InSpace() const {
  Shadow::Points points;
  points[axis].fill(depth);
  for (uint32_t i = 0; i < kMaxCorners; ++i) {
    points[(axis + 1) % 3][i] = corners[i].u;
    points[(axis + 2) % 3][i] = corners[i].v;
  }
  return points;
}

// In proportion to the volume of its pyramid, and so to how large it looks.
double Region::Piece::ApparentSize() const {
  const auto [u, v] = corners[0];
  std::array<double, kMaxCorners> fans{};
  for (uint32_t i = 2; i < kMaxCorners; ++i) {
    fans[i] = fans[i - 1] + ((corners[i - 1].u - u) * (corners[i].v - v) -
                             (corners[i - 1].v - v) * (corners[i].u - u));
  }
  return std::abs(fans[size - 1] * depth);
}

std::array<Region::Piece, 2> Region::Piece::Halves() const {
  const uint32_t middle = size / 2;
  std::array halves = {*this, *this};
  halves[0].size = middle + 1;
  halves[1].size = size - middle + 1;
  std::copy(corners.begin() + middle, corners.end(), &halves[1].corners[1]);
  halves[0].priority = halves[1].priority = -1;
  return halves;
}

void Region::Clear() {
  // One hard view should not tie up memory for good.
  if (pieces_.capacity() > kUsualPieces) pieces_ = std::vector<Piece>();
  pieces_.clear();
}

void Region::Reset(absl::Span<const Face> faces) {
  Clear();
  for (const auto& [bounds, axis] : faces) {
    const auto [depth, u0, v0] = Rotated(bounds.mins, axis);
    const auto [same_depth, u1, v1] = Rotated(bounds.maxs, axis);
    pieces_.push_back(
        {{{{u0, v0}, {u1, v0}, {u1, v1}, {u0, v1}}}, 4, axis, depth, -1});
  }
}

void Region::ResetToSilhouette(const Box3d& box) {
  Clear();
  const Vec3d gaps = Max(box.mins, -box.maxs);
  const int axis = gaps.z > std::max(gaps.x, gaps.y) ? 2 : int{gaps.y > gaps.x};
  const auto [low, u0, v0] = Rotated(box.mins, axis);
  const auto [high, u1, v1] = Rotated(box.maxs, axis);
  const double near = std::max(low, 0.0) + std::min(high, 0.0);
  // Each edge is the near face's or, if the face beside it shows, the far
  // face's, made smaller by perspective.
  const double scales[] = {1, near / (low > 0 ? high : low)};
  const bool is_far[] = {v0 > 0, u1 < 0, v1 < 0, u0 > 0};
  const Point corners[] = {{u0, v0}, {u1, v0}, {u1, v1}, {u0, v1}};
  Piece& piece = pieces_.emplace_back();
  for (size_t i = 0; i < 4; ++i) {
    const bool before = is_far[(i + 3) % 4];
    const bool after = is_far[i];
    const auto [u, v] = corners[i];
    piece.corners[piece.size] = {u * scales[before], v * scales[before]};
    piece.size += uint32_t{before != after};
    piece.corners[piece.size++] = {u * scales[after], v * scales[after]};
  }
  piece.axis = axis;
  piece.depth = near;
  piece.priority = -1;
}

Region::Polygon Region::piece(size_t i) const {
  Polygon polygon;
  for (uint32_t corner = 0; corner < pieces_[i].size; ++corner) {
    polygon.push_back(pieces_[i].InSpace(pieces_[i].corners[corner]));
  }
  return polygon;
}

int64_t Region::Subtract(Shadow& shadow) {
  return SubtractFromLast(0, std::numeric_limits<size_t>::max(), shadow);
}

Vec3d Region::Pick() {
  size_t best = size() - 1;
  for (size_t i = size(); size() > 1 && i-- > FirstOfNewest();) {
    double& priority = pieces_[i].priority;
    if (priority < 0) priority = pieces_[i].ApparentSize();
    best = priority > pieces_[best].priority ? i : best;
  }
  std::swap(pieces_[best], pieces_.back());
  const Piece& piece = pieces_.back();
  std::array<Point, kMaxCorners> sums = piece.corners;
  for (uint32_t i = 1; i < kMaxCorners; ++i) {
    sums[i] = {sums[i - 1].u + sums[i].u, sums[i - 1].v + sums[i].v};
  }
  const auto [u, v] = sums[piece.size - 1];
  return piece.InSpace({u / piece.size, v / piece.size});
}

int64_t Region::SubtractFromNewest(Shadow& shadow) {
  return SubtractFromLast(FirstOfNewest(),
                          shadow.is_round()
                              ? kRoundSidesPerStep
                              : std::numeric_limits<size_t>::max(),
                          shadow);
}

size_t Region::FirstOfNewest() const {
  return size() - std::min(size(), kNewestPieces);
}

int64_t Region::SubtractFromLast(size_t first, size_t max_sides,
                                 Shadow& shadow) {
  steps_ = 0;
  for (size_t i = size(); i-- > first;) {
    const size_t old_size = size();
    if (Split(pieces_[i], 0, max_sides, shadow)) {
      pieces_[i] = pieces_.back();
      pieces_.pop_back();
    } else {
      pieces_.resize(old_size);
    }
  }
  return steps_;
}

// Adds the parts of `piece` that are outside `shadow`, given that it is inside
// the sides before `side`. False if that is all of it, and then it is better
// left whole.
bool Region::Split(Piece piece, size_t side, size_t max_sides, Shadow& shadow) {
  for (;; ++side) {
    if (side == shadow.sides().size()) {
      if (shadow.has_all_sides()) return true;
      if (side >= max_sides) {
        // What is left is nearly all in shadow, so it is the last to try.
        pieces_.emplace_back(piece).priority = 0;
        return true;
      }
      steps_ += piece.size * shadow.steps_to_refine();
      if (!shadow.Refine(piece.InSpace(), piece.size)) return true;
    }
    steps_ += kStepsPerCorner * piece.size;
    const auto [normal, offset] = shadow.sides()[side];
    const auto [along, a, b] = Rotated(normal, piece.axis);
    const double c = along * piece.depth - offset;
    double gaps[kMaxCorners];
    // A bit for each corner.
    uint32_t in = 0;
    uint32_t out = 0;
#pragma GCC unroll 8
    for (uint32_t i = kMaxCorners; i-- > 0;) {
      gaps[i] = a * piece.corners[i].u + b * piece.corners[i].v + c;
      in = 2 * in + uint32_t{gaps[i] < 0};
      out = 2 * out + uint32_t{gaps[i] > 0};
    }
    const uint32_t all = (1U << piece.size) - 1;
    out &= all;
    if (out == 0) continue;
    if ((in & all) == 0) return false;
    const uint32_t before = (out << 1 | out >> (piece.size - 1)) & all;
    const uint32_t leaves = out & ~before;
    // Rounding can make a sliver cross the side more than twice.
    if (piece.size == kMaxCorners || (leaves & (leaves - 1)) != 0) {
      bool is_shaded = false;
      for (const Piece& half : piece.Halves()) {
        const size_t old_size = size();
        if (Split(half, side, max_sides, shadow)) {
          is_shaded = true;
        } else {
          pieces_.resize(old_size);
          pieces_.push_back(half);
        }
      }
      return is_shaded;
    }
    Cut(gaps, std::countr_zero(leaves), std::countr_zero(before & ~out), piece);
  }
}

// Adds the part of `piece` that is outside a side, and leaves it the rest. The
// corners from `first_out` round to just before `first_in` are outside.
void Region::Cut(const double* gaps, uint32_t first_out, uint32_t first_in,
                 Piece& piece) {
  const uint32_t count = piece.size;
  const auto crossing_before = [&](uint32_t to) -> Point {
    const uint32_t from = (to == 0 ? count : to) - 1;
    const double share = gaps[from] / (gaps[from] - gaps[to]);
    const auto [u, v] = piece.corners[from];
    return {u + (piece.corners[to].u - u) * share,
            v + (piece.corners[to].v - v) * share};
  };
  const Point exit = crossing_before(first_out);
  const Point entry = crossing_before(first_in);
  // The corners twice over, so that any run of them is in one stretch.
  std::array<Point, size_t{2} * kMaxCorners> ring;
  std::memcpy(ring.data(), &piece.corners, sizeof(piece.corners));
  std::memcpy(&ring[count], &piece.corners, sizeof(piece.corners));
  const auto close = [&](Point a, Point b, uint32_t first, uint32_t end,
                         Piece& part) {
    part.corners[0] = a;
    part.corners[1] = b;
    std::memcpy(&part.corners[2], &ring[first],
                sizeof(Point) * (kMaxCorners - 2));
    part.size = 2 + end - first + count * uint32_t{end < first};
  };
  piece.priority = -1;
  close(entry, exit, first_out, first_in, pieces_.emplace_back(piece));
  close(exit, entry, first_in, first_out, piece);
}

}  // namespace hullcast::scan
