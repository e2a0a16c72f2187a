#include "core/scan/solids/region.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace hullcast::scan {
namespace {

// A search works on this many of the newest pieces.
constexpr size_t kNewestPieces = 24;
// It follows the edge of a round shadow with this many sides at a time. Most
// often the line to the first piece that they cut off is clear.
constexpr size_t kRoundSidesPerStep = 4;

// Nearly every view needs fewer corners than this.
constexpr uint32_t kUsualCorners = 512;

constexpr int64_t kStepsPerCorner = 4;

// In proportion to the volume of its pyramid, and so to how large it looks.
double ApparentSize(absl::Span<const Vec3d> polygon) {
  Vec3d area;
  for (size_t i = 2; i < polygon.size(); ++i) {
    area = area + Cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return std::abs(Dot(area, polygon[0]));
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

void Region::Reset(absl::Span<const Face> faces) {
  // One hard view should not tie up memory for good.
  if (corners_.size() > size_t{4} * kUsualCorners) *this = {};
  pieces_.clear();
  used_ = 0;
  collect_at_ = kUsualCorners;
  MakeRoom(4 * faces.size());
  for (const Face& face : faces) {
    std::ranges::copy(face.Corners(), &corners_[used_]);
    pieces_.push_back({used_, 4});
    used_ += 4;
  }
}

int64_t Region::Subtract(Shadow& shadow) {
  return SubtractFromLast(0, std::numeric_limits<size_t>::max(), shadow);
}

absl::Span<const Vec3d> Region::Pick() {
  if (size() == 1) return piece(0);
  size_t best = size() - 1;
  for (size_t i = size(); i-- > FirstOfNewest();) {
    double& priority = pieces_[i].priority;
    if (priority < 0) priority = ApparentSize(piece(i));
    best = priority > pieces_[best].priority ? i : best;
  }
  std::swap(pieces_[best], pieces_.back());
  return piece(size() - 1);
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
    if (used_ >= collect_at_) CollectGarbage();
    const size_t old_size = size();
    const uint32_t old_used = used_;
    if (Split(pieces_[i], max_sides, shadow)) {
      pieces_[i] = pieces_.back();
      pieces_.pop_back();
    } else {
      pieces_.resize(old_size);
      used_ = old_used;
    }
  }
  return steps_;
}

// Adds the parts of `piece` that are outside `shadow`. False if that is all of
// it, and then it is better left whole.
bool Region::Split(Piece piece, size_t max_sides, Shadow& shadow) {
  for (size_t side = 0;; ++side) {
    if (side == shadow.sides().size()) {
      if (shadow.has_all_sides()) return true;
      if (side >= max_sides) {
        // What is left is nearly all in shadow, so it is the last to try.
        pieces_.push_back({piece.first, piece.size, 0});
        return true;
      }
      steps_ += piece.size * shadow.steps_to_refine();
      const auto refines = [&](Vec3d corner) { return shadow.Refine(corner); };
      const absl::Span<const Vec3d> corners(&corners_[piece.first], piece.size);
      if (std::ranges::none_of(corners, refines)) return true;
    }
    if (!Cut(shadow.sides()[side], piece)) return false;
  }
}

// Adds the part of `inside` that is outside `side`, and leaves it the rest.
// False if there is no rest.
bool Region::Cut(const HalfSpace& side, Piece& inside) {
  const uint32_t count = inside.size;
  steps_ += kStepsPerCorner * count;
  // Rounding can make a sliver cross the side more than twice.
  const uint32_t room = count + count / 2 + 2;
  MakeRoom(size_t{2} * room);
  const Vec3d* const corners = &corners_[inside.first];
  const auto [normal, offset] = side;
  unsigned any_in = 0;
  unsigned any_out = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const double gap = Dot(normal, corners[i]) - offset;
    any_in |= unsigned{gap < 0};
    any_out |= unsigned{gap > 0};
  }
  if ((any_in & any_out) == 0) return any_out == 0;

  // This is Clipped(), but in place and for both parts at once. Every point is
  // written to both and then kept or not, since a branch would go either way.
  Vec3d* const in_begin = &corners_[used_];
  Vec3d* in_end = in_begin;
  Vec3d* out_end = in_begin + room;
  Vec3d from = corners[count - 1];
  double from_gap = Dot(normal, from) - offset;
  for (uint32_t i = 0; i < count; ++i) {
    const Vec3d to = corners[i];
    const double to_gap = Dot(normal, to) - offset;
    const int is_out = int{to_gap > 0};
    const int crosses = is_out ^ int{from_gap > 0};
    // Where there is no crossing this may not be finite, and is dropped.
    const Vec3d crossing =
        from + (to - from) * (from_gap / (from_gap - to_gap));
    *in_end = crossing;
    *out_end = crossing;
    in_end += crosses;
    out_end += crosses;
    *in_end = to;
    *out_end = to;
    in_end += 1 - is_out;
    out_end += is_out;
    from = to;
    from_gap = to_gap;
  }
  const Piece in = {used_, static_cast<uint32_t>(in_end - in_begin)};
  const Piece out = {used_ + room,
                     static_cast<uint32_t>(out_end - in_begin) - room};
  used_ = out.first + out.size;
  pieces_.push_back(out);
  inside = in;
  return true;
}

void Region::MakeRoom(size_t more) {
  if (used_ + more > corners_.size()) corners_.resize(2 * (used_ + more));
}

void Region::CollectGarbage() {
  std::vector<Vec3d> kept;
  for (size_t i = 0; i < size(); ++i) {
    const absl::Span<const Vec3d> corners = piece(i);
    pieces_[i].first = static_cast<uint32_t>(kept.size());
    kept.insert(kept.end(), corners.begin(), corners.end());
  }
  std::ranges::copy(kept, corners_.begin());
  used_ = static_cast<uint32_t>(kept.size());
  collect_at_ = kUsualCorners + 2 * used_;
}

}  // namespace hullcast::scan
