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
    Add({used_, 4});
    used_ += 4;
  }
}

int64_t Region::Subtract(Shadow& shadow) {
  return SubtractFromLast(0, std::numeric_limits<size_t>::max(), shadow);
}

absl::Span<const Vec3d> Region::Pick() {
  const auto newest = absl::MakeSpan(pieces_).subspan(FirstOfNewest());
  std::swap(*std::ranges::max_element(newest, {}, &Piece::priority),
            pieces_.back());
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
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  for (uint32_t i = 0; i < count; ++i) {
    const double gap = side.Gap(corners_[inside.first + i]);
    least = std::min(least, gap);
    greatest = std::max(greatest, gap);
  }
  if (greatest <= 0) return true;
  if (least >= 0) return false;

  // Rounding can make a sliver cross the side more than twice.
  const uint32_t room = count + count / 2;
  MakeRoom(size_t{2} * room + 2);
  const Vec3d* const corners = &corners_[inside.first];
  Piece in = {used_, 0};
  Piece out = {used_ + room + 1, 0};
  Vec3d from = corners[count - 1];
  double from_gap = side.Gap(from);
  for (uint32_t i = 0; i < count; ++i) {
    const Vec3d to = corners[i];
    const double to_gap = side.Gap(to);
    if ((from_gap > 0) != (to_gap > 0)) {
      const Vec3d crossing =
          from + (to - from) * (from_gap / (from_gap - to_gap));
      corners_[in.first + in.size++] = crossing;
      corners_[out.first + out.size++] = crossing;
    }
    corners_[in.first + in.size] = corners_[out.first + out.size] = to;
    in.size += to_gap > 0 ? 0 : 1;
    out.size += to_gap > 0 ? 1 : 0;
    from = to;
    from_gap = to_gap;
  }
  used_ = out.first + out.size;
  Add(out);
  inside = in;
  return true;
}

void Region::Add(Piece piece) {
  // The volume of its pyramid, which is in proportion to how large it looks.
  const Vec3d* const corners = &corners_[piece.first];
  Vec3d area;
  for (uint32_t i = 2; i < piece.size; ++i) {
    area = area + Cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  }
  piece.priority = std::abs(Dot(area, corners[0]));
  pieces_.push_back(piece);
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
