#include "core/scan/solids/visible_part.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/geometry/tolerances.h"
#include "core/scan/solids/quad_shadows.h"
#include "core/scan/solids/region.h"
#include "core/scan/solids/shadow.h"
#include "core/solids/traversal.h"

namespace hullcast::scan {
namespace {

using Polygon = absl::Span<const Vec3d>;
using PieceVisitor = absl::FunctionRef<void(Polygon)>;

// Each shadow is tested against every piece, so a face with more occluders than
// this in its frustum is halved first, at most so many times.
constexpr size_t kMaxOccludersPerTile = 128;
constexpr int kMaxHalvings = 14;

// The cosine of 80°.
constexpr double kLeastCosineInPicture = 0.1736;

// Shadows are cast so many at a time, as the rest may not be needed.
constexpr size_t kSolidsAtOnce = 16;

constexpr int64_t kStepsPerShadow = 100;

// The faces to measure. Each is set in from its edges by a little more than the
// shadows grow, so that the floor takes nothing from a target that stands on
// it.
absl::InlinedVector<Face, 3> InsetFaces(const Frame& frame) {
  absl::InlinedVector<Face, 3> faces = FrontFaces(frame.box());
  for (auto& [bounds, normal_axis] : faces) {
    for (int axis = 0; axis < 3; ++axis) {
      const double inset = std::min(
          4 * frame.growth(), (bounds.maxs[axis] - bounds.mins[axis]) / 512);
      bounds.mins[axis] += inset;
      bounds.maxs[axis] -= inset;
    }
  }
  return faces;
}

// Lists the solids whose AABBs meet the frustum from the eye to a tile.
class FrustumQuery final : public solids::Visitor {
 public:
  FrustumQuery(const trace::Scene& scene, const SolidView& view,
               const Box3d& tile, size_t limit, std::vector<uint32_t>& found)
      : scene_(scene), view_(view), tile_(tile), limit_(limit), found_(found) {}

  // Stops once it has found more than the limit. False if `budget` stopped it.
  bool Run(Budget& budget) {
    found_.clear();
    for (const solids::Subset& subset : {scene_.fixed(), scene_.added()}) {
      subset_ = &subset;
      if (!Traverse(subset, *this, budget)) return false;
    }
    return true;
  }

  // At the fraction t of its length, the frustum's section is the tile scaled
  // by t. So this is a ray's slab test, with another slope for each bound.
  void Rank(const solids::ChildBounds& children,
            solids::ChildKeys& keys) override {
    std::array<double, solids::kNodeWidth> enter{};
    std::array<double, solids::kNodeWidth> leave{};
    leave.fill(1);
    // Keeps the fractions t for which slope · t >= sign · (bound - eye).
    const auto narrow = [&](double slope, double sign, const float* bounds,
                            double eye) {
      const double scale = sign / (slope == 0 ? kLeastSlope : slope);
      for (int i = 0; i < solids::kNodeWidth && slope >= 0; ++i) {
        enter[i] = std::max(enter[i], (bounds[i] - eye) * scale);
      }
      for (int i = 0; i < solids::kNodeWidth && slope < 0; ++i) {
        leave[i] = std::min(leave[i], (bounds[i] - eye) * scale);
      }
    };
    for (int axis = 0; axis < 3; ++axis) {
      narrow(tile_.maxs[axis], 1, children.mins[axis], view_.eye()[axis]);
      narrow(-tile_.mins[axis], -1, children.maxs[axis], view_.eye()[axis]);
    }
    for (int i = 0; i < solids::kNodeWidth; ++i) {
      keys[i] = enter[i] <= leave[i] + kSlack ? static_cast<float>(enter[i])
                                              : solids::kCulled;
    }
  }

  bool Visit(uint32_t solid) override {
    if (!IsLeftOut(subset_->set.label(solid), scene_.mover(), *subset_,
                   view_.ray)) {
      found_.push_back(subset_->first_number + solid);
    }
    return found_.size() <= limit_;
  }

 private:
  static constexpr double kLeastSlope = 1e-100;
  // Keeps a flat AABB, whose two fractions differ only by rounding.
  static constexpr double kSlack = kNarrowPhaseError;

  const trace::Scene& scene_;
  const SolidView& view_;
  const Box3d& tile_;
  const size_t limit_;
  std::vector<uint32_t>& found_;
  const solids::Subset* subset_ = nullptr;
};

// Memory that a thread keeps from one view to the next.
struct Scratch {
  std::vector<uint32_t> solids;
  QuadShadows triangles;
  Shadow shadow;
  Region region;
};

class PieceFinder {
 public:
  PieceFinder(const Occluders& occluders, const SolidView& view,
              PieceVisitor visit, Scratch& scratch, Budget& budget)
      : occluders_(occluders),
        view_(view),
        frame_(view),
        visit_(visit),
        scratch_(scratch),
        budget_(budget) {}

  // False if the budget stopped it.
  bool Search(const Face& tile, int halvings_left) {
    const size_t limit = halvings_left > 0 ? kMaxOccludersPerTile : SIZE_MAX;
    FrustumQuery query(occluders_.solids, view_, tile.bounds, limit,
                       scratch_.solids);
    if (!query.Run(budget_)) return false;
    // The first that are found are the nearest, and may well hide it all.
    if (!SubtractSolids(tile)) return false;
    if (scratch_.region.empty()) return true;
    if (scratch_.solids.size() > limit) {
      const auto [first, second] = Halves(tile);
      return Search(first, halvings_left - 1) &&
             Search(second, halvings_left - 1);
    }
    if (!SubtractSmoke()) return false;
    for (size_t i = 0; i < scratch_.region.size(); ++i) {
      visit_(scratch_.region.piece(i));
    }
    return true;
  }

 private:
  static std::array<Face, 2> Halves(const Face& tile) {
    const Vec3d size = tile.bounds.maxs - tile.bounds.mins;
    const int u = (tile.axis + 1) % 3;
    const int v = (tile.axis + 2) % 3;
    const int axis = size[u] > size[v] ? u : v;
    std::array<Face, 2> halves = {tile, tile};
    halves[0].bounds.maxs[axis] = halves[1].bounds.mins[axis] =
        Centre(tile.bounds)[axis];
    return halves;
  }

  bool SubtractSolids(const Face& tile) {
    scratch_.region.Reset({tile});
    const absl::Span<const uint32_t> all = scratch_.solids;
    for (size_t first = 0; first < all.size() && !scratch_.region.empty();
         first += kSolidsAtOnce) {
      if (!SubtractSome(all.subspan(first, kSolidsAtOnce))) return false;
    }
    return true;
  }

  bool SubtractSome(absl::Span<const uint32_t> numbers) {
    QuadShadows& triangles = scratch_.triangles;
    triangles.Clear();
    for (const uint32_t number : numbers) {
      const auto [set, index] = occluders_.solids.Locate(number);
      if (!set.is_triangle(index)) continue;
      const solids::Triangle triangle = set.triangle(index);
      triangles.Add(frame_, {triangle, triangle[0]}, {});
    }
    triangles.Cast();
    size_t next = 0;
    for (const uint32_t number : numbers) {
      if (scratch_.region.empty()) break;
      const auto [set, index] = occluders_.solids.Locate(number);
      if (set.is_triangle(index)) {
        const size_t i = next++;
        if (triangles.MissesBox(i)) continue;
        if (!triangles.IsEdgeOn(i)) {
          scratch_.shadow.Become(triangles, i);
          if (!SubtractShadow()) return false;
          continue;
        }
      }
      if (!Subtract({.kind = Hit::Kind::kSolid, .number = number})) {
        return false;
      }
    }
    return true;
  }

  bool SubtractSmoke() {
    for (uint32_t i = 0; i < occluders_.smoke.size(); ++i) {
      if (!Subtract({.kind = Hit::Kind::kSmoke, .number = i})) return false;
    }
    return true;
  }

  bool Subtract(const Hit& occluder) {
    return !scratch_.shadow.CastBy(occluders_, frame_, occluder) ||
           SubtractShadow();
  }

  bool SubtractShadow() {
    return budget_.Spend(kStepsPerShadow +
                         scratch_.region.Subtract(scratch_.shadow));
  }

  const Occluders& occluders_;
  const SolidView& view_;
  const Frame frame_;
  const PieceVisitor visit_;
  Scratch& scratch_;
  Budget& budget_;
};

// Says how large polygons on a box look from the origin.
class Camera {
 public:
  explicit Camera(const Box3d& box) : ahead_(Normalized(Centre(box))) {
    for (const double x : {box.mins.x, box.maxs.x}) {
      for (const double y : {box.mins.y, box.maxs.y}) {
        for (const double z : {box.mins.z, box.maxs.z}) {
          const Vec3d corner = {x, y, z};
          is_flat_ = is_flat_ && Dot(corner, ahead_) >
                                     kLeastCosineInPicture * Length(corner);
        }
      }
    }
  }

  double SizeOf(Polygon polygon) const {
    double sum = 0;
    for (size_t i = 2; i < polygon.size(); ++i) {
      sum += SizeOf(polygon[0], polygon[i - 1], polygon[i]);
    }
    return sum;
  }

 private:
  double SizeOf(Vec3d a, Vec3d b, Vec3d c) const {
    const double volume = std::abs(Dot(a, Cross(b - a, c - a)));
    if (is_flat_) {
      return volume / (Dot(a, ahead_) * Dot(b, ahead_) * Dot(c, ahead_));
    }
    // Van Oosterom and Strackee's formula for a triangle's solid angle.
    const double to_a = Length(a);
    const double to_b = Length(b);
    const double to_c = Length(c);
    return std::atan2(volume, to_a * to_b * to_c + Dot(a, b) * to_c +
                                  Dot(b, c) * to_a + Dot(c, a) * to_b);
  }

  Vec3d ahead_;
  bool is_flat_ = true;
};

}  // namespace

bool ForEachVisiblePiece(const Occluders& occluders, const SolidView& view,
                         PieceVisitor visit, Budget& budget) {
  // On the heap: static thread-local data is taken from every thread's stack.
  thread_local const auto scratch = std::make_unique<Scratch>();
  budget.StartQuery();
  PieceFinder finder(occluders, view, visit, *scratch, budget);
  return std::ranges::all_of(InsetFaces(Frame(view)), [&](const Face& face) {
    return finder.Search(face, kMaxHalvings);
  });
}

absl::StatusOr<Exposure> MeasureExposure(const Occluders& occluders,
                                         const SolidView& view,
                                         Budget& budget) {
  const Frame frame(view);
  const Camera camera(frame.box());
  double whole = 0;
  for (const Face& face : InsetFaces(frame)) {
    whole += camera.SizeOf(face.Corners());
  }
  Exposure exposure;
  double visible = 0;
  double largest = 0;
  const auto add = [&](Polygon piece) {
    const double size = camera.SizeOf(piece);
    visible += size;
    if (size <= largest) return;
    largest = size;
    exposure.best_aim = Middle(piece);
  };
  if (!ForEachVisiblePiece(occluders, view, add, budget)) {
    return budget.status();
  }
  exposure.share = visible >= whole ? 1 : static_cast<float>(visible / whole);
  return exposure;
}

}  // namespace hullcast::scan
