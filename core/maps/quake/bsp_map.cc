#include "core/maps/quake/bsp_map.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/budget.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/quake/bsp_file.h"
#include "core/maps/quake/entities.h"
#include "core/maps/quake/game.h"
#include "core/maps/quake/patch.h"
#include "core/maps/solid_map.h"
#include "core/solids/limits.h"

namespace hullcast::maps {
namespace {

using solids::Convex;
using solids::Label;
using solids::SolidKind;
using solids::VolumeKind;

// Records may overlap and be named again, so the size of a file does not bound
// the work of loading it. An allowance does: it grows with the file, up to
// about ten seconds. The least has room for one patch of the greatest size.
constexpr int64_t kLeastLoadSteps = 300'000'000;
constexpr int64_t kLoadStepsPerByte = 500;
constexpr int64_t kMaxLoadSteps = 10'000'000'000;
constexpr int64_t kStepsPerRecord = 20;
constexpr int64_t kStepsPerSolid = 2000;

// One use of one of the file's models.
struct Instance {
  uint32_t model = 0;
  // Where it rests.
  solids::Pose pose{};
  // It blocks only when a request places it.
  bool absent = false;
  // Set if it is a trigger, and so blocks nothing.
  VolumeKind trigger = VolumeKind::kNone;
};

class BspMapBuilder {
 public:
  BspMapBuilder(const bsp::File& file, const std::vector<Entity>& entities,
                int64_t file_bytes)
      : file_(file),
        entities_(entities),
        game_(quake::GameOf(file.version)),
        allowance_(std::min(kLeastLoadSteps + kLoadStepsPerByte * file_bytes,
                            kMaxLoadSteps)) {}

  absl::StatusOr<Map> Build(std::optional<float> gravity) && {
    if (entities_.empty() || entities_[0].ClassName() != "worldspawn") {
      return Invalid("the first entity is not the worldspawn");
    }
    gravity_ = gravity.value_or(
        entities_[0].Number("gravity").value_or(quake::kDefaultGravity));
    if (!solids::InRange(gravity_)) return Invalid("its gravity is ", gravity_);
    parts_.rules = quake::RulesOf(game_, gravity_);
    soups_collide_ = entities_[0].Text("perPolyCollision") == "1";
    HULLCAST_ASSIGN_OR_RETURN(reachable_, bsp::ReachableSurfaces(file_));
    for (const Entity& entity : entities_) {
      for (const char* key : {"targetname", "name", "alias"}) {
        by_name_.emplace(absl::AsciiStrToLower(entity.Text(key)), &entity);
      }
    }
    by_name_.erase("");

    HULLCAST_RETURN_IF_ERROR(AddModel({}));
    for (size_t i = 1; i < entities_.size(); ++i) {
      HULLCAST_RETURN_IF_ERROR(
          Prefixed(AddEntity(entities_[i]), "entity ", i, ": "));
    }
    return MakeSolidMap(std::move(parts_));
  }

 private:
  absl::Status Spend(int64_t steps) {
    if (budget_.Spend(steps)) return absl::OkStatus();
    return OverLimit("loading takes more than the limit of ", allowance_,
                     " steps of work for a file of its size");
  }

  absl::Status AddEntity(const Entity& entity) {
    const std::string class_name = entity.ClassName();
    if (const std::optional<solids::Spawn> spawn = quake::SpawnOf(entity)) {
      if (!solids::InRange(spawn->yaw)) {
        return Invalid("its yaw is ", spawn->yaw);
      }
      parts_.spawns.push_back(*spawn);
      return solids::CheckVector(spawn->position, "origin");
    }
    const quake::Solidity solidity = quake::SolidityOf(entity, game_);
    const bool blocks = solidity != quake::Solidity::kNever;
    Instance instance = {.absent = solidity == quake::Solidity::kLater,
                         .trigger = quake::TriggerKind(class_name)};
    absl::string_view model = entity.Text("model");
    if ((!blocks && instance.trigger == VolumeKind::kNone) ||
        !absl::ConsumePrefix(&model, "*")) {
      return absl::OkStatus();
    }
    if (!absl::SimpleAtoi(model, &instance.model) || instance.model == 0 ||
        instance.model >= file_.models.size()) {
      return Invalid("names a model that does not exist");
    }
    const Box3f& stored = file_.models[instance.model].bounds;
    const auto named =
        by_name_.find(absl::AsciiStrToLower(entity.Text("target")));
    const Entity* target = named == by_name_.end() ? nullptr : named->second;
    if (target != nullptr) {
      for (const auto& [key, value] : target->fields) {
        HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerRecord + std::ssize(value)));
      }
    }
    const auto [rest, other] = quake::MotionOf(entity, target, stored, game_);
    const Vec3f origin = rest.offset;
    HULLCAST_RETURN_IF_ERROR(solids::CheckVector(origin, "origin"));
    HULLCAST_RETURN_IF_ERROR(solids::CheckVector(other.offset, "travel"));
    HULLCAST_RETURN_IF_ERROR(solids::CheckVector(other.angles, "swing"));
    instance.pose = rest;

    if (blocks && numbers_.insert(instance.model).second) {
      // Entity text has no encoding, so names are kept to ASCII.
      parts_.submodels.push_back(
          {.number = instance.model,
           .class_name = absl::CHexEscape(class_name),
           .name = absl::CHexEscape(entity.Text("targetname")),
           .origin = origin,
           .travel = other.offset,
           .swing = other.angles,
           .game_modes = quake::GameModesOf(entity)});
    }
    if (instance.trigger == VolumeKind::kPush) {
      // The games remove a pad that throws nowhere.
      if (target == nullptr) return absl::OkStatus();
      const Box3f bounds = {stored.mins + origin, stored.maxs + origin};
      const std::optional<Vec3f> velocity = quake::PushVelocity(
          Centre(bounds), target->Vector("origin").As<double>(), gravity_);
      if (!velocity) return absl::OkStatus();
      HULLCAST_RETURN_IF_ERROR(solids::CheckBox(bounds, "bounds"));
      HULLCAST_RETURN_IF_ERROR(solids::CheckVector(*velocity, "throw"));
      parts_.jump_pads.push_back({instance.model, bounds, *velocity});
    }
    return AddModel(instance);
  }

  solids::SolidSet& SolidsFor(const Instance& instance) {
    return instance.absent ? parts_.absent_solids : parts_.solids;
  }

  absl::Status AddModel(const Instance& instance) {
    const bsp::Model& model = file_.models[instance.model];
    for (uint32_t i = model.brushes.first; i < model.brushes.end(); ++i) {
      HULLCAST_RETURN_IF_ERROR(
          Prefixed(AddBrush(instance, i), "brush ", i, " "));
    }
    if (instance.trigger != VolumeKind::kNone) return absl::OkStatus();
    for (uint32_t i = model.surfaces.first; i < model.surfaces.end(); ++i) {
      HULLCAST_RETURN_IF_ERROR(
          Prefixed(AddSurface(instance, i), "surface ", i, " "));
    }
    return absl::OkStatus();
  }

  absl::Status AddBrush(const Instance& instance, uint32_t number) {
    const bsp::Brush& brush = file_.brushes[number];
    HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerRecord * (brush.sides.count + 1)));
    std::vector<solids::Plane> sides;
    sides.reserve(brush.sides.count);
    for (uint32_t i = brush.sides.first; i < brush.sides.end(); ++i) {
      const bsp::Side& side = file_.sides[i];
      const auto& [normal, distance] = file_.planes[side.plane];
      sides.push_back(
          {normal, distance, file_.shaders[side.shader].surface_flags});
    }
    auto made = solids::MakeBrush(sides, budget_);
    // First, so that a budget which ran out in there is named as the file's.
    HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerSolid));
    HULLCAST_ASSIGN_OR_RETURN(const std::optional<Convex> stored,
                              std::move(made));
    if (!stored) return absl::OkStatus();
    if (instance.pose.angles != Vec3f{}) {
      HULLCAST_RETURN_IF_ERROR(
          Spend(solids::StepsToBevel(stored->planes.size())));
    }
    const std::optional<Convex> placed =
        solids::Transformed(*stored, {}, instance.pose);
    if (!placed) return absl::OkStatus();

    Label label = {SolidKind::kBrush, number, instance.model,
                   file_.shaders[brush.shader].contents};
    const bool is_trigger = instance.trigger != VolumeKind::kNone;
    if (!is_trigger) {
      HULLCAST_RETURN_IF_ERROR(AddSolid(*placed, label, SolidsFor(instance)));
    }
    if (instance.absent) return absl::OkStatus();
    label.contents = is_trigger ? BitOf(instance.trigger)
                                : quake::LiquidBits(label.contents);
    return AddSolid(*placed, label, parts_.volumes);
  }

  absl::Status AddSurface(const Instance& instance, uint32_t number) {
    HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerRecord));
    if (instance.model == 0 && !reachable_[number]) return absl::OkStatus();
    const bsp::Surface& surface = file_.surfaces[number];
    HULLCAST_ASSIGN_OR_RETURN(const auto polygons,
                              Facets(surface, instance.pose));
    HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerSolid * std::ssize(polygons)));
    for (const solids::Polygon& polygon : polygons) {
      const bsp::Shader& shader = file_.shaders[surface.shader];
      if (const auto facet = solids::MakeFacet(polygon, shader.surface_flags)) {
        HULLCAST_RETURN_IF_ERROR(AddSolid(
            *facet,
            {SolidKind::kPatch, number, instance.model, shader.contents},
            SolidsFor(instance)));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<solids::Polygon>> Facets(
      const bsp::Surface& surface, const solids::Pose& pose) {
    std::vector<solids::Polygon> triangles;
    const bool is_patch = surface.type == bsp::SurfaceType::kPatch;
    if (!is_patch &&
        !(soups_collide_ && surface.type == bsp::SurfaceType::kTriangleSoup)) {
      return triangles;
    }
    HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerRecord * surface.vertices.count));
    std::vector<Vec3d> points;
    for (uint32_t i = surface.vertices.first; i < surface.vertices.end(); ++i) {
      const Vec3f position =
          solids::Rotated(file_.vertices[i].position.As<double>(), pose.angles)
              .As<float>() +
          pose.offset;
      HULLCAST_RETURN_IF_ERROR(
          solids::CheckVector(position, "has a vertex whose position"));
      points.push_back(position.As<double>());
    }
    if (is_patch) {
      return PatchFacets(points, surface.patch_width, surface.patch_height);
    }
    for (uint32_t i = 0; i + 2 < surface.indexes.count; i += 3) {
      HULLCAST_RETURN_IF_ERROR(Spend(kStepsPerSolid));
      solids::Polygon& triangle = triangles.emplace_back();
      // From the front, Quake's triangles run clockwise.
      for (const uint32_t corner : {i, i + 2, i + 1}) {
        const uint32_t index = file_.indexes[surface.indexes.first + corner];
        if (index >= points.size()) {
          return Invalid("names a vertex that does not exist");
        }
        triangle.push_back(points[index]);
      }
    }
    return triangles;
  }

  const bsp::File& file_;
  const std::vector<Entity>& entities_;
  const quake::Game game_;
  // By lower-case name. The first of a name stands for all.
  absl::flat_hash_map<std::string, const Entity*> by_name_;
  absl::flat_hash_set<uint32_t> numbers_;  // Of the submodels so far.
  std::vector<bool> reachable_;
  float gravity_ = 0;
  bool soups_collide_ = false;
  const int64_t allowance_;
  Budget budget_{nullptr, allowance_};
  solids::World::Parts parts_;
};

}  // namespace

absl::StatusOr<Map> ParseBspMap(absl::string_view bytes,
                                absl::string_view entities,
                                const Settings& settings) {
  HULLCAST_RETURN_IF_ERROR(settings.AllowOnly({"gravity"}, "a Quake map"));
  HULLCAST_ASSIGN_OR_RETURN(const bsp::File file, bsp::Parse(bytes));
  entities = absl::StripPrefix(entities, kByteOrderMark);
  const bool replaces = !absl::StripAsciiWhitespace(entities).empty();
  // Reading stops at a NUL, so the doors after one would be lost.
  if (entities.find_first_not_of('\0', entities.find('\0')) !=
      absl::string_view::npos) {
    return Invalid("its .ent file has a NUL byte within it; save it as UTF-8");
  }
  const auto parsed = ParseEntities(replaces ? entities : file.entities);
  if (!parsed.ok()) {
    return Prefixed(parsed.status(), replaces ? "its .ent file: " : "");
  }
  return BspMapBuilder(file, *parsed, std::ssize(bytes))
      .Build(settings.gravity);
}

}  // namespace hullcast::maps
