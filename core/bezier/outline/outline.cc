#include "core/bezier/outline/outline.h"

#include "core/base/status.h"

namespace hullcast::bezier {
namespace {

constexpr int64_t kStepsPerSegment = 100;
constexpr int64_t kStepsPerOutline = 2000;

absl::Status MakeRoom(size_t more, const Layout& layout, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(CheckOutlineSize(layout.segments.size() + more));
  return budget.Spend(kStepsPerSegment * static_cast<int64_t>(more))
             ? absl::OkStatus()
             : budget.status();
}

}  // namespace

absl::StatusOr<Outline> Outline::Make(NearbySolids solids,
                                      absl::Span<const Segment2> thin_segments,
                                      std::optional<size_t> curve_count,
                                      Budget& budget) {
  if (!budget.Spend(kStepsPerOutline)) return budget.status();
  Layout layout;
  std::vector<Feature> features;
  constexpr size_t kUsualSides = 4;
  const solids::Subset& subset = solids.subset();
  const absl::Span<const uint32_t> sorted = solids.Sorted();
  features.reserve(sorted.size());
  layout.segments.reserve(kUsualSides * sorted.size());
  layout.owners.reserve(kUsualSides * sorted.size());
  for (const uint32_t solid : sorted) {
    const solids::Convex convex = subset.set.convex(solid);
    if (!budget.Spend(StepsToSection(convex))) return budget.status();
    const ConvexPolygon corners = Section(convex, solids.band(), solids.up());
    if (corners.empty()) continue;
    HULLCAST_RETURN_IF_ERROR(MakeRoom(corners.size(), layout, budget));
    const auto feature = static_cast<uint32_t>(features.size());
    features.push_back({subset.first_number + solid,
                        static_cast<uint32_t>(layout.segments.size())});
    if (corners.size() <= 2) {
      layout.Add({corners.front(), corners.back()}, {feature});
      continue;
    }
    for (size_t i = 0; i < corners.size(); ++i) {
      layout.Add({corners[i], corners[(i + 1) % corners.size()]},
                 {feature, feature + 1});
    }
  }
  if (!thin_segments.empty()) {
    HULLCAST_RETURN_IF_ERROR(MakeRoom(thin_segments.size(), layout, budget));
    const Owner owner = {static_cast<uint32_t>(features.size())};
    features.push_back(
        {solids::kNoSolid, static_cast<uint32_t>(layout.segments.size())});
    for (const Segment2& segment : thin_segments) layout.Add(segment, owner);
  }
  HULLCAST_ASSIGN_OR_RETURN(
      Obstacles obstacles,
      curve_count
          ? Obstacles::MakeTransient(std::move(layout), *curve_count, budget)
          : Obstacles::Make(std::move(layout), budget));
  return Outline(std::move(obstacles), std::move(features));
}

absl::StatusOr<Outline> Outline::MakeWhole(const solids::Subset& subset,
                                           Band band, UpAxis up,
                                           Budget& budget) {
  NearbySolids solids(subset, band, up);
  HULLCAST_RETURN_IF_ERROR(solids.AddAll(budget));
  return Make(std::move(solids), {}, std::nullopt, budget);
}

size_t Outline::bytes() const {
  // These include the spare capacity of vectors.
  constexpr size_t kBytesPerSegment = 128;
  constexpr size_t kBytesPerCell = 64;
  constexpr size_t kBytesPerBorder = 56;
  const Decomposition& cells = obstacles_.cells();
  return sizeof(*this) + features_.capacity() * sizeof(Feature) +
         obstacles_.segments().size() * kBytesPerSegment +
         cells.cell_count() * kBytesPerCell +
         cells.border_count() * kBytesPerBorder;
}

}  // namespace hullcast::bezier
