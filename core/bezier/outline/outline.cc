#include "core/bezier/outline/outline.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/status.h"
#include "core/solids/limits.h"

namespace hullcast::bezier {
namespace {

using solids::SolidSet;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// A band's ends are rounded in steps of at most half its height, but no finer
// than this share of the map's, which bounds the number of layers that a map
// can have.
constexpr float kFinestStep = 1.0F / 128;

constexpr int64_t kStepsPerSolidSeen = 20;
constexpr int64_t kStepsPerSearch = 1000;
constexpr int64_t kStepsPerSegment = 100;

class SectionsBuilder {
 public:
  absl::Status Add(absl::Span<const Point2> corners, const solids::Label& label,
                   Budget& budget) {
    if (corners.empty()) return absl::OkStatus();
    if (layout_.segments.size() + corners.size() > kMaxOutlineSegments) {
      return OverLimit("the outline has more than the limit of ",
                       kMaxOutlineSegments, " segments");
    }
    if (!budget.Spend(kStepsPerSegment * std::ssize(corners))) {
      return budget.status();
    }
    const auto feature = static_cast<uint32_t>(owners_.size());
    owners_.push_back({label, static_cast<uint32_t>(layout_.segments.size())});
    if (corners.size() <= 2) {
      layout_.Add({corners.front(), corners.back()}, {feature});
      return absl::OkStatus();
    }
    for (size_t i = 0; i < corners.size(); ++i) {
      layout_.Add({corners[i], corners[(i + 1) % corners.size()]},
                  {feature, feature + 1});
    }
    return absl::OkStatus();
  }

  // Decomposes the layer if that pays for so many curves.
  absl::StatusOr<Sections> Finish(size_t curve_count, Budget& budget) && {
    HULLCAST_ASSIGN_OR_RETURN(
        auto obstacles,
        Obstacles::MakeBrief(std::move(layout_), curve_count, budget));
    return Sections{std::move(obstacles), std::move(owners_)};
  }

  absl::StatusOr<Sections> FinishToKeep(Budget& budget) && {
    layout_.segments.shrink_to_fit();
    layout_.owners.shrink_to_fit();
    HULLCAST_ASSIGN_OR_RETURN(auto obstacles,
                              Obstacles::Make(std::move(layout_), budget));
    return Sections{std::move(obstacles), std::move(owners_)};
  }

 private:
  Layout layout_;
  std::vector<Sections::Owner> owners_;
};

SharedSections::Key KeyOf(Band band, const solids::Scene& scene,
                          uint64_t map_hash) {
  const solids::Subset subset = scene.fixed();
  const Box3f& bounds = subset.set.bounds();
  // The last two keep the steps countable in a float, and above zero.
  const float wanted = std::max({(band.high - band.low) / 2,
                                 (bounds.maxs.z - bounds.mins.z) * kFinestStep,
                                 MaxNorm(bounds) * 0x1p-20F, 0x1p-60F});
  const float step = std::ldexp(1.0F, std::ilogb(wanted));
  // A floor at a round height lies just outside the steps above it, and a
  // ceiling just outside those below.
  return {
      .map_hash = map_hash,
      .mask = subset.mask & subset.set.contents(),
      .passes = subset.passes,
      .step = step,
      .low = static_cast<float>(std::ceil(double{band.low} / step) - 1) * step,
      .high = static_cast<float>(std::floor(double{band.high} / step)) * step};
}

absl::StatusOr<SharedSections> BuildShared(const SolidSet& set,
                                           const SharedSections::Key& key,
                                           Budget& budget) {
  const solids::Subset subset = {set, key.mask, key.passes};
  const Band narrowest = {key.low + key.step, key.high};
  const Band widest = {std::nextafter(key.low, kInfinity),
                       std::nextafter(key.high + key.step, -kInfinity)};
  SectionsBuilder steady;
  std::vector<uint32_t> varying;
  for (uint32_t solid = 0; solid < set.size(); ++solid) {
    if (!budget.Spend(kStepsPerSolidSeen)) return budget.status();
    const solids::Label& label = set.label(solid);
    if ((label.contents & key.mask) == 0 || subset.Excludes(label)) {
      continue;
    }
    const ConvexPolygon most = Section(set, solid, widest);
    if (most.empty()) continue;
    if (!budget.Spend(2 * StepsToSection(set, solid))) return budget.status();
    if (label.submodel == 0 && most == Section(set, solid, narrowest)) {
      HULLCAST_RETURN_IF_ERROR(steady.Add(most, label, budget));
    } else {
      varying.push_back(solid);
    }
  }
  HULLCAST_ASSIGN_OR_RETURN(Sections layer,
                            std::move(steady).FinishToKeep(budget));
  return SharedSections{std::move(layer), std::move(varying)};
}

// Cuts the solids that one use needs and the shared layer, if any, lacks.
class FreshBuilder {
 public:
  FreshBuilder(const solids::Scene& scene, const Outline::Use& use, Band band,
               const SharedSections* shared, Budget& budget)
      : scene_(scene),
        use_(use),
        band_(band),
        shared_(shared),
        budget_(budget) {}

  absl::StatusOr<Sections> Build() && {
    HULLCAST_RETURN_IF_ERROR(Add(scene_.fixed(), ChooseFixed()));
    HULLCAST_RETURN_IF_ERROR(Add(scene_.added(), AllOf(scene_.added())));
    for (uint32_t i = 0; i < use_.walls.size(); ++i) {
      HULLCAST_RETURN_IF_ERROR(layer_.Add({use_.walls[i].a, use_.walls[i].b},
                                          {solids::SolidKind::kObstacle, i},
                                          budget_));
    }
    if (!budget_.status().ok()) return budget_.status();
    // Cells would let the other paths sway the last bits of a distance.
    return std::move(layer_).Finish(use_.distance ? 0 : use_.curve_count,
                                    budget_);
  }

 private:
  // Rounding keeps order, so boxes that touch still touch as floats.
  Box3f InBand(const Rect& region) const {
    const auto narrow = [](double value) {
      constexpr double kLargest = std::numeric_limits<float>::max();
      return static_cast<float>(std::clamp(value, -kLargest, kLargest));
    };
    return {{narrow(region.low.x), narrow(region.low.y), band_.low},
            {narrow(region.high.x), narrow(region.high.y), band_.high}};
  }

  void ForEachIn(const solids::Subset& subset, const Rect& region,
                 absl::FunctionRef<void(uint32_t)> visit) {
    if (!budget_.Spend(kStepsPerSearch)) return;
    subset.set.ForEachNear(InBand(region), subset.mask, [&](uint32_t solid) {
      if (budget_.Spend(kStepsPerSolidSeen)) visit(solid);
    });
  }

  std::vector<uint32_t> AllOf(const solids::Subset& subset) {
    std::vector<uint32_t> all;
    if (subset.set.empty()) return all;
    ForEachIn(subset, Rect{{0, 0}, {0, 0}}.Grown(Rect::kInfinity),
              [&](uint32_t solid) { all.push_back(solid); });
    std::ranges::sort(all);
    return all;
  }

  std::vector<uint32_t> ChooseFixed() {
    if (shared_ != nullptr &&
        (!use_.regions ||
         shared_->varying.size() <= kCutsPerSearch * use_.regions->size())) {
      return shared_->varying;
    }
    if (!use_.regions) return AllOf(scene_.fixed());
    std::vector<uint32_t> chosen;
    std::vector<bool> is_seen(scene_.fixed().set.size());
    for (const Rect& region : *use_.regions) {
      const Rect reach =
          use_.distance ? region.Grown(Farthest(region)) : region;
      ForEachIn(scene_.fixed(), reach, [&](uint32_t solid) {
        if (is_seen[solid]) return;
        is_seen[solid] = true;
        if (shared_ == nullptr ||
            std::ranges::binary_search(shared_->varying, solid)) {
          chosen.push_back(solid);
        }
      });
    }
    std::ranges::sort(chosen);
    return chosen;
  }

  // No point of `region` is further than this from the outline. It looks round
  // the region for a corner, twice as far each time.
  double Farthest(const Rect& region) {
    constexpr int kMostHalvings = 7;
    const solids::Subset subset = scene_.fixed();
    const double extent = 2.0 * MaxNorm(subset.set.bounds());
    const Point2 centre = Lerp(region.low, region.high, 0.5);
    double nearest = Rect::kInfinity;
    for (int halvings = kMostHalvings;
         halvings >= 0 && nearest == Rect::kInfinity; --halvings) {
      const Rect around =
          Rect{centre, centre}.Grown(std::ldexp(extent, -halvings));
      ForEachIn(subset, around, [&](uint32_t solid) {
        for (const Point2 corner : Cut(subset, solid)) {
          nearest = std::min(nearest, Length(corner - centre));
        }
      });
    }
    return nearest + ManhattanLength(region.high - centre);
  }

  // Empty if the scene leaves the solid out, or the budget has run out.
  ConvexPolygon Cut(const solids::Subset& subset, uint32_t solid) {
    if (subset.Excludes(subset.set.label(solid)) ||
        !budget_.Spend(StepsToSection(subset.set, solid))) {
      return {};
    }
    return Section(subset.set, solid, band_);
  }

  absl::Status Add(const solids::Subset& subset,
                   absl::Span<const uint32_t> solids) {
    for (const uint32_t solid : solids) {
      HULLCAST_RETURN_IF_ERROR(
          layer_.Add(Cut(subset, solid), subset.set.label(solid), budget_));
    }
    return absl::OkStatus();
  }

  const solids::Scene& scene_;
  const Outline::Use& use_;
  const Band band_;
  const SharedSections* const shared_;
  Budget& budget_;
  SectionsBuilder layer_;
};

absl::StatusOr<std::shared_ptr<const SharedSections>> FindShared(
    const solids::Scene& scene, Band band, const Outline::Sharing& sharing,
    Budget& budget) {
  const Box3f& bounds = scene.world().solids().bounds();
  if (sharing.cache == nullptr || band.low > bounds.maxs.z ||
      band.high < bounds.mins.z) {
    return nullptr;
  }
  const SharedSections::Key key = KeyOf(band, scene, sharing.map_hash);
  auto layer = GetSections(scene.world(), key, *sharing.cache, budget);
  if (!budget.status().ok() && sharing.on_given_up) sharing.on_given_up(key);
  return layer;
}

// `band`, less the heights at which the scene has nothing.
Band Trimmed(Band band, const solids::Scene& scene) {
  const Box3f all =
      Union(scene.fixed().set.bounds(), scene.added().set.bounds());
  return {std::max(band.low, std::min(all.mins.z, band.high)),
          std::min(band.high, std::max(all.maxs.z, band.low))};
}

}  // namespace

size_t SharedSections::bytes() const {
  // Near enough, with the slack of growing vectors.
  constexpr size_t kBytesPerSegment = 128;
  constexpr size_t kBytesPerCell = 64;
  constexpr size_t kBytesPerBorder = 56;
  const Decomposition& cells = steady.obstacles.cells();
  return sizeof(*this) + varying.capacity() * sizeof(uint32_t) +
         steady.owners.capacity() * sizeof(Sections::Owner) +
         steady.obstacles.segments().size() * kBytesPerSegment +
         cells.cell_count() * kBytesPerCell +
         cells.border_count() * kBytesPerBorder;
}

OutlineCache::Held GetSections(const solids::World& world,
                               const SharedSections::Key& key,
                               OutlineCache& cache, Budget& budget) {
  return cache.Get(key, budget, [&](Budget& own) {
    return BuildShared(world.solids(), key, own);
  });
}

absl::StatusOr<Outline> Outline::Make(const solids::Scene& scene,
                                      const Use& use, const Sharing& sharing,
                                      Budget& budget) {
  if (!solids::InRange(use.band.low) || !solids::InRange(use.band.high)) {
    return Invalid("heights must be finite and no larger than ",
                   solids::kMaxMagnitude);
  }
  if (use.band.low > use.band.high) {
    return Invalid("heights.low is ", use.band.low, ", above heights.high, ",
                   use.band.high);
  }
  const Band band = Trimmed(use.band, scene);
  auto shared = FindShared(scene, band, sharing, budget);
  if (!shared.ok()) return Prefixed(shared.status(), "heights: ");
  budget.StartQuery();
  auto fresh = FreshBuilder(scene, use, band, shared->get(), budget).Build();
  if (!fresh.ok()) return Prefixed(fresh.status(), "heights: ");
  return Outline(*std::move(shared), *std::move(fresh));
}

OutlineSide Outline::SideOf(uint32_t segment) const {
  const size_t shared_count =
      shared_ != nullptr ? shared_->steady.obstacles.segments().size() : 0;
  const bool is_shared = segment < shared_count;
  const Sections& layer = is_shared ? shared_->steady : fresh_;
  if (!is_shared) segment -= shared_count;
  const Sections::Owner& owner =
      layer.owners[layer.obstacles.owner(segment).feature];
  return {owner.label, segment - owner.first_segment};
}

}  // namespace hullcast::bezier
