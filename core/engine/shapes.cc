#include "core/engine/shapes.h"

#include <algorithm>
#include <bit>
#include <variant>

#include "core/base/status.h"
#include "core/scan/solids/scene.h"
#include "core/scan/voxels/as_solids.h"
#include "core/scan/voxels/scene.h"

namespace hullcast {
namespace {

using Material = Shape::Material;

// A page ends after the item that takes it past this much work.
constexpr int64_t kStepsPerPage = Budget::kStepsPerQuery / 8;
constexpr int kStepsPerItem = 5;
constexpr int kStepsPerShape = 500;

Material MaterialOf(const solids::Label& label, const solids::Convex& convex,
                    const solids::Rules& rules) {
  if (label.kind == solids::SolidKind::kObstacle) return Material::kBody;
  // Missile clip stops shots and not sight.
  if ((label.contents & rules.shot_mask & rules.sight_mask) == 0) {
    return Material::kClip;
  }
  const auto absorbs = [&](const solids::Plane& plane) {
    return (plane.surface_flags & rules.absorbing_surfaces) != 0;
  };
  return std::ranges::any_of(convex.planes, absorbs) ? Material::kSky
                                                     : Material::kSolid;
}

// Bevels give faces that are only an edge or a corner.
bool HasArea(const std::vector<Vec3f>& corners) {
  for (size_t i = 2; i < corners.size(); ++i) {
    if (Cross(corners[i - 1] - corners[0], corners[i] - corners[0]) !=
        Vec3f{}) {
      return true;
    }
  }
  return false;
}

void AddFace(const solids::Polygon& polygon, Shape& shape) {
  std::vector<Vec3f> corners;
  for (const Vec3d& corner : polygon) corners.push_back(corner.As<float>());
  corners.erase(std::ranges::unique(corners).begin(), corners.end());
  if (HasArea(corners)) shape.faces.push_back(std::move(corners));
}

class Lister {
 public:
  Lister(const ShapePage& page, Budget& budget)
      : page_(page), budget_(budget) {}

  // The items are the world's solids, then the added ones, then the volumes.
  // What `arc` passes through is left out.
  absl::StatusOr<size_t> ListSolids(const trace::Scene& scene,
                                    const trace::Arc& arc) {
    const solids::World& world = scene.world();
    const solids::Subset subsets[] = {
        scene.fixed(), scene.added(), {world.volumes()}};
    size_t count = 0;
    for (const solids::Subset& subset : subsets) count += subset.set.size();
    return Fill(count, [&](size_t item) {
      const solids::Subset* subset = subsets;
      for (; item >= subset->set.size(); ++subset) item -= subset->set.size();
      const solids::Label& label = subset->set.label(item);
      if ((label.contents & subset->mask) != 0 &&
          Wants(subset->set.bounds(item)) &&
          !IsLeftOut(label, scene.mover(), *subset, arc)) {
        AddSolid(subset->set, item, world);
      }
    });
  }

  absl::StatusOr<size_t> ListScanned(const scan::SolidScene& scene,
                                     const scan::View& view) {
    if (view.is_self) return ListSolids(scene.rays(), {});
    // The rays pass through the target, which is still to be shown.
    const scan::SolidView geometry = scene.ViewOf(view);
    if (page_.first == 0 && Wants(geometry.target)) {
      AddBody(scene.unit(view.target).id, geometry.target);
    }
    return ListSolids(scene.rays(), geometry.ray);
  }

  absl::StatusOr<size_t> ListScanned(const scan::VoxelScene& scene,
                                     const scan::View& view) {
    return ListTiles(scene, scene.PairingOf(view));
  }

  absl::StatusOr<size_t> ListTiles(const scan::VoxelScene& scene,
                                   const scan::Pairing& pairing) {
    return Fill(scene.grid().tile_count(), [&](size_t item) {
      AddTile(scene, pairing, scene.grid().TileAt(static_cast<int>(item)));
    });
  }

 private:
  absl::StatusOr<size_t> Fill(size_t count,
                              absl::FunctionRef<void(size_t)> add_item) {
    budget_.StartQuery();
    for (size_t item = page_.first; item < count; ++item) {
      if (is_full_ || budget_.spent() > last_step_) return item;
      if (budget_.Spend(kStepsPerItem)) add_item(item);
      HULLCAST_RETURN_IF_ERROR(budget_.status());
    }
    return 0;
  }

  bool Wants(const Box3f& bounds) const {
    return !page_.region || Overlap(bounds, *page_.region);
  }

  void Add(const Shape& shape) {
    if (budget_.Spend(kStepsPerShape)) is_full_ |= !page_.add(shape);
  }

  void AddBody(uint32_t id, const Box3f& box) {
    Add({Material::kBody, {solids::SolidKind::kObstacle, id}, box});
  }

  void AddSolid(const solids::SolidSet& set, size_t solid,
                const solids::World& world) {
    const solids::Label& label = set.label(solid);
    const solids::Convex convex = set.convex(solid);
    Shape shape = {MaterialOf(label, convex, world.rules()), label};
    if (&set == &world.volumes()) {
      shape.material = Material::kVolume;
      shape.volume =
          static_cast<solids::VolumeKind>(std::countr_zero(label.contents));
    }
    // A solid's bounds are always among its planes.
    constexpr size_t kBoxPlanes = 6;
    if (label.kind == solids::SolidKind::kPatch ||
        label.kind == solids::SolidKind::kTriangle) {
      if (!budget_.Spend(solids::StepsToBevel(2))) return;
      AddFace(FacetCorners(convex), shape);
    } else if (convex.planes.size() == kBoxPlanes) {
      shape.box = convex.bounds;
    } else if (budget_.Spend(solids::StepsToBevel(convex.planes.size()))) {
      for (const solids::Polygon& face : Faces(convex)) AddFace(face, shape);
    }
    Add(shape);
  }

  void AddTile(const scan::VoxelScene& scene, const scan::Pairing& pairing,
               Vec3i tile) {
    const Vec3i corner = scan::CornerOf(tile);
    if (!Wants({corner.As<float>(), (corner + scan::kTileSize).As<float>()})) {
      return;
    }
    const auto add = [&](const Box3i& box, const scan::Body* body) {
      if (body != nullptr) return AddBody(body->unit.id, scan::SpaceOf(box));
      Add({.box = scan::SpaceOf(box)});
    };
    scene.ForEachBoxIn(tile, pairing, add);
  }

  const ShapePage& page_;
  Budget& budget_;
  const int64_t last_step_ = budget_.spent() + kStepsPerPage;
  bool is_full_ = false;
};

}  // namespace

absl::StatusOr<size_t> ListShapes(const LoadedMap& map, const ShapePage& page,
                                  Budget& budget) {
  if (map.voxels != nullptr) {
    HULLCAST_ASSIGN_OR_RETURN(
        const scan::VoxelScene scene,
        scan::VoxelScene::Make(*map.voxels, {}, {}, budget));
    return Lister(page, budget).ListTiles(scene, {});
  }
  if (map.solids == nullptr) {
    return map.Unsuited("is planar, so GetSegments lists it");
  }
  HULLCAST_ASSIGN_OR_RETURN(solids::Scene scene,
                            solids::Scene::Make(*map.solids, {}, budget));
  return Lister(page, budget).ListSolids(trace::Scene(std::move(scene)), {});
}

absl::StatusOr<size_t> ListShapes(const TraceQuery& query,
                                  const ShapePage& page, Budget& budget) {
  return Lister(page, budget).ListSolids(query.scene(), {});
}

absl::StatusOr<size_t> ListShapes(const ScanQuery& query,
                                  const scan::Scan& scan, const ShapePage& page,
                                  Budget& budget) {
  const absl::StatusOr<scan::View> view = query.scene().Resolve(scan);
  if (!view.ok()) return ListName{"scan.scans"}.InField(0, view.status());
  Lister lister(page, budget);
  return std::visit(
      [&](const auto* scene) { return lister.ListScanned(*scene, *view); },
      query.scene().back_end());
}

}  // namespace hullcast
