// Scenery for the tests of exact sight, built for the product and its twin.

#ifndef HULLCAST_TESTS_SCAN_STAGE_H_
#define HULLCAST_TESTS_SCAN_STAGE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/scan/solids/scene.h"
#include "core/solids/world.h"
#include "tests/scan/sight_twin.h"
#include "tests/support/status.h"
#include "tests/trace/scenes.h"

namespace hullcast::scan {

// Add the scenery first, and then look. Its up axis is unknown.
class Stage {
 public:
  using Kind = solids::SolidKind;

  // A patch hides things from where its corners run anticlockwise.
  Stage& Facet(Kind kind, const solids::Triangle& corners) {
    const auto [a, b, c] = corners;
    if (kind == Kind::kTriangle) {
      parts_.solids.Add(corners, NextLabel(kind));
    } else {
      parts_.solids.Add(
          solids::MakeFacet({a.As<double>(), b.As<double>(), c.As<double>()})
              .value(),
          NextLabel(kind));
    }
    soup_.push_back({{Plain(a), Plain(b), Plain(c)}, kind == Kind::kPatch});
    return *this;
  }

  // A brush, or twelve facets that face outward. It turns about its mins.
  Stage& Block(Kind kind, const Box3f& box, Vec3f angles = {}) {
    const auto corner = [&](int bits) {
      Vec3d offset;
      for (int axis = 0; axis < 3; ++axis) {
        offset[axis] =
            (bits >> axis & 1) * (box.maxs[axis] - double{box.mins[axis]});
      }
      return box.mins.As<double>() + solids::Rotated(offset, angles);
    };
    constexpr std::array<std::array<int, 4>, 6> kSides = {{{0, 4, 6, 2},
                                                           {1, 3, 7, 5},
                                                           {0, 1, 5, 4},
                                                           {2, 6, 7, 3},
                                                           {0, 2, 3, 1},
                                                           {4, 5, 7, 6}}};
    for (const std::array<int, 4>& side : kSides) {
      for (const int i : {1, 2}) {
        const Vec3d a = corner(side[0]);
        const Vec3d b = corner(side[i]);
        const Vec3d c = corner(side[i + 1]);
        if (kind == Kind::kBrush) {
          soup_.push_back({{Plain(a), Plain(b), Plain(c)}});
        } else {
          Facet(kind, {a.As<float>(), b.As<float>(), c.As<float>()});
        }
      }
    }
    if (kind == Kind::kBrush) {
      parts_.solids.Add(solids::Transformed(solids::MakeBox(box), box.mins,
                                            {.angles = angles})
                            .value(),
                        NextLabel(kind));
    }
    return *this;
  }

  Stage& Smoke(const Sphere& sphere) {
    smoke_.push_back(sphere);
    return *this;
  }

  const SolidScene& scene() {
    if (!scene_) {
      Budget budget;
      world_.emplace(std::move(parts_));
      scene_ = SolidScene::Make(*world_, {}, {solids::BlockedBy::kSight},
                                budget, smoke_)
                   .value();
    }
    return *scene_;
  }

  std::vector<Result> LookAll(absl::Span<const BoxView> views,
                              bool exposure = true) {
    Budget budget;
    std::vector<Result> results(views.size());
    EXPECT_OK(scene().RunViews({.exposure = exposure}, views,
                               absl::MakeSpan(results), budget));
    return results;
  }

  // Also checks what holds of every result.
  Result Look(const BoxView& view) {
    const Result full = LookAll({view})[0];
    const Result quick = LookAll({view}, false)[0];
    EXPECT_EQ(full.visible, quick.visible);
    EXPECT_EQ(full.visible, full.exposure > 0);
    EXPECT_EQ(full.visible, full.blocker.kind == BlockerKind::kNone);
    for (const Vec3f aim : {full.aim, quick.aim}) {
      if (!full.visible) break;
      EXPECT_TRUE(Overlap(view.target, {aim, aim})) << aim;
      EXPECT_EQ(
          trace::Trace(scene().rays(), {view.eye, (aim - view.eye) * 0.5F, 2})
              .value()
              .outcome,
          trace::Outcome::kClear)
          << aim;
    }
    return full;
  }

  // It knows nothing of smoke, or of an eye in a brush.
  sight_twin::Answer AskTwin(const BoxView& view) const {
    return sight_twin::Look(soup_, Plain(view.eye), Plain(view.target.mins),
                            Plain(view.target.maxs));
  }

 private:
  template <typename T>
  static sight_twin::Point Plain(Vec3<T> v) {
    return {v.x, v.y, v.z};
  }
  solids::Label NextLabel(Kind kind) { return {kind, count_++, 0, 1}; }

  solids::World::Parts parts_;
  uint32_t count_ = 0;
  std::vector<sight_twin::Triangle> soup_;
  std::vector<Sphere> smoke_;
  std::optional<solids::World> world_;
  std::optional<SolidScene> scene_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_TESTS_SCAN_STAGE_H_
