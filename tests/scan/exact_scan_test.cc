// Exact sight among solids: set scenes for each guarantee, and a slow twin.

#include "core/scan/solids/exact_scan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include "core/geometry/clip.h"
#include "core/scan/solids/subtraction.h"
#include "gtest/gtest.h"
#include "tests/scan/stage.h"
#include "tests/support/instruction_sets.h"

namespace hullcast::scan {
namespace {

using Kind = solids::SolidKind;
using test::FailsWith;
using trace::Random;

// Of the largest coordinate, as exact_scan.h promises.
constexpr float kTolerance = 1e-5F;

// The eye sees one face of the target, at twice the distance of x = 0.
constexpr BoxView kView = {{-500, 0, 30}, {{500, -16, 0}, {532, 16, 72}}};

Box3f Moved(const Box3f& box, Vec3f by, float scale = 1) {
  return {(box.mins + by) * scale, (box.maxs + by) * scale};
}
BoxView Moved(const BoxView& view, Vec3f by, float scale = 1) {
  return {(view.eye + by) * scale, Moved(view.target, by, scale)};
}
Box3f Padded(const Box3f& box, float by) {
  return {box.mins - Vec3f{by, by, by}, box.maxs + Vec3f{by, by, by}};
}

// Each scene is built of brushes, of triangles and of patches.
class ExactScanOf : public testing::TestWithParam<Kind> {
 protected:
  // A thin wall at x = 0, open between two values along `axis`.
  static void AddSlit(Stage& stage, int axis, float from, float to,
                      Vec3f offset = {}) {
    Box3f first = {{0, -200, -200}, {0.25, 200, 200}};
    Box3f second = first;
    first.maxs[axis] = from;
    second.mins[axis] = to;
    stage.Block(GetParam(), Moved(first, offset))
        .Block(GetParam(), Moved(second, offset));
  }
};
INSTANTIATE_TEST_SUITE_P(Kinds, ExactScanOf,
                         testing::Values(Kind::kBrush, Kind::kTriangle,
                                         Kind::kPatch));

TEST_P(ExactScanOf, ASlitAsWideAsTheToleranceShowsAndNoSlitDoesNot) {
  Random random(1);
  for (const float far : {0.0F, 4096.0F, -1e5F}) {
    const Vec3f offset = {far, far, far};
    const float width = kTolerance * (std::abs(far) + 532);
    for (int i = 0; i < 40; ++i) {
      const int axis = 1 + i % 2;
      const float at = random.Between(-6, 6) + (axis == 2 ? 30.0F : 0.0F);
      SCOPED_TRACE(testing::Message() << far << " " << axis << " " << at);
      Stage open;
      AddSlit(open, axis, at, at + width, offset);
      EXPECT_TRUE(open.Look(Moved(kView, offset)).visible);
      Stage shut;
      AddSlit(shut, axis, at, at, offset);
      EXPECT_FALSE(shut.Look(Moved(kView, offset)).visible);
    }
  }
}

TEST_P(ExactScanOf, APinholeShows) {
  Stage stage;
  constexpr float kWidth = kTolerance * 532;
  AddSlit(stage, 1, 1, 1 + kWidth);
  AddSlit(stage, 2, 29, 29 + kWidth);
  EXPECT_TRUE(trace::IsNear(stage.Look(kView).aim, {500, 2, 28}, 0.02F));
}

TEST_P(ExactScanOf, TheSeamOnTheFirstLineLeaksNothing) {
  for (const int axis : {1, 2}) {
    Stage stage;
    const float seam = axis == 1 ? 0 : 30;
    AddSlit(stage, axis, seam, seam);
    EXPECT_FALSE(
        stage.Look({kView.eye, {{500, -16, 0}, {532, 16, 60}}}).visible);
  }
}

TEST_P(ExactScanOf, ATurnedWallOfStaggeredBricksLeaksNothing) {
  Random random(2);
  for (int trial = 0; trial < 8; ++trial) {
    const Vec3f angles = random.Vector(25);
    Stage stage;
    for (int row = -8; row < 8; ++row) {
      for (int column = -5; column < 5; ++column) {
        // Each brick's corners are T-junctions on its neighbours' edges.
        const Vec3d place = {0, 11.0 * column + 3 * (row % 2), 7.0 * row};
        const Vec3f at =
            (solids::Rotated(place, angles) + Vec3d{0, 0, 33}).As<float>();
        stage.Block(GetParam(), {at, at + Vec3f{1, 11, 7}}, angles);
      }
    }
    for (int i = 0; i < 30; ++i) {
      const BoxView view = {kView.eye + random.Vector(9), kView.target};
      EXPECT_FALSE(stage.Look(view).visible) << angles << view.eye;
    }
  }
}

TEST_P(ExactScanOf, ExposureIsTheShareOfThePicture) {
  const BoxView level = {{-500, 0, 36}, kView.target};
  const auto exposure_over = [&](float top) {
    Stage stage;
    stage.Block(GetParam(), {{-600, -600, -9}, {600, 600, 0}})
        .Block(GetParam(), {{0, -99, -1}, {0.01F, 99, top}});
    return stage.Look(level).exposure;
  };
  EXPECT_EQ(exposure_over(1), 1);
  EXPECT_NEAR(exposure_over(36), 0.5, 1e-4);
  EXPECT_NEAR(exposure_over(45), 0.25, 1e-4);
  EXPECT_NEAR(exposure_over(53.964F), 0.001, 1e-4);
  EXPECT_EQ(exposure_over(54), 0);
}

TEST_P(ExactScanOf, WhatIsInOrBehindTheBoxHidesOnlyWhatItCovers) {
  Stage stage;
  stage.Block(GetParam(), {{500.1F, -99, -99}, {600, 99, 99}});
  EXPECT_EQ(stage.Look(kView).exposure, 1);
  EXPECT_FALSE(stage.Look(Moved(kView, {0.2F, 0, 0})).visible);
  // One corner of the box comes through a slanted wall.
  Stage slanted;
  slanted.Block(GetParam(), {{600.25, -116, -99}, {700, 200, 99}}, {0, 45, 0});
  EXPECT_NEAR(slanted.Look(kView).exposure, slanted.AskTwin(kView).exposure,
              1e-3);
  EXPECT_TRUE(slanted.Look(kView).visible);
}

TEST_P(ExactScanOf, AWallBesideTheBoxHidesItsSide) {
  // The eye sees the faces at x = 500 and y = 300. A screen hides the first.
  const BoxView view = {{0, 0, 30}, {{500, 300, 0}, {600, 332, 72}}};
  const auto is_visible = [&](float wall_end) {
    Stage stage;
    stage.Block(GetParam(), {{490, 288, -99}, {491, 400, 199}})
        .Block(GetParam(), {{501, 298, -99}, {wall_end, 299, 199}});
    return stage.Look(view).visible;
  };
  EXPECT_FALSE(is_visible(600));
  EXPECT_TRUE(is_visible(595));
}

TEST_P(ExactScanOf, AnEyeInOrOnTheBoxSeesAllOfIt) {
  Stage stage;
  stage.Block(GetParam(), {{510, -99, -99}, {520, 99, 99}});
  for (const Vec3f eye : {Vec3f{505, 0, 9}, {500, 0, 9}, {500, -16, 72}}) {
    EXPECT_EQ(stage.Look({eye, kView.target}).exposure, 1) << eye;
  }
  for (const float x : {std::nextafter(500.0F, 0.0F), 499.99F, 495.0F}) {
    EXPECT_NEAR(stage.Look({{x, 3, 9}, kView.target}).exposure, 1, 1e-6) << x;
  }
  Stage empty;
  EXPECT_EQ(empty.Look({{505, 0, 9}, kView.target}).aim, (Vec3f{516, 0, 36}));
  EXPECT_EQ(empty.Look({{516, 0, 36}, kView.target}).exposure, 1);
}

TEST_P(ExactScanOf, AnEyeVeryNearTheBoxIsMeasuredBySolidAngle) {
  Stage stage;
  stage.Block(GetParam(), {{499.5, 0, -99}, {499.6F, 99, 99}});
  EXPECT_NEAR(stage.Look({{499, 0, 9}, kView.target}).exposure, 0.5, 0.01);
}

TEST_P(ExactScanOf, AnEyeAHairFromAWallSeesAlongIt) {
  // The wall is y >= 4. The centre of the target is in it, and then out of it.
  for (const float gap : {1e-6F, 1e-4F, 1e-3F, 1e-2F}) {
    for (const float shift : {12.0F, -4.0F}) {
      Stage stage;
      stage.Block(GetParam(), {{-600, 4, -99}, {600, 99, 99}});
      const Result result =
          stage.Look({{-500, 4 - gap, 30}, Moved(kView.target, {0, shift, 0})});
      EXPECT_NEAR(result.exposure, (20 - shift) / 32, 0.005) << gap;
    }
  }
}

TEST_P(ExactScanOf, AnEyeLevelWithALedgeSeesWhatIsAboveIt) {
  for (const float rise : {0.0F, 1e-5F, -1e-5F, 1e-3F, 0.05F}) {
    Stage stage;
    stage.Block(GetParam(), {{-400, -99, -99}, {400, 99, 30 + rise}});
    EXPECT_NEAR(stage.Look(kView).exposure, 42.0 / 72, 0.01) << rise;
    EXPECT_TRUE(
        stage.Look({kView.eye, {{500, -16, 0}, {532, 16, 31}}}).visible);
    EXPECT_FALSE(
        stage.Look({kView.eye, {{500, -16, 0}, {532, 16, 29.9F}}}).visible);
  }
}

TEST(ExactScan, NothingIsSeenFromInOrOnABrush) {
  Stage stage;
  stage.Block(Kind::kBrush, {{490, -9, 0}, {510, 9, 30}});
  for (const Vec3f eye : {Vec3f{495, 0, 9}, {505, 0, 9}, {495, 0, 30}}) {
    EXPECT_EQ(stage.Look({eye, kView.target}).blocker.kind,
              BlockerKind::kSolid);
  }
}

TEST(ExactScan, APatchHidesNothingFromBehind) {
  constexpr solids::Triangle kFacing = {
      {{0, -300, -99}, {0, 0, 300}, {0, 300, -99}}};
  Stage front;
  EXPECT_FALSE(front.Facet(Kind::kPatch, kFacing).Look(kView).visible);
  Stage back;
  back.Facet(Kind::kPatch, {kFacing[2], kFacing[1], kFacing[0]});
  EXPECT_EQ(back.Look(kView).exposure, 1);
  // From on it, the way that it faces is open.
  EXPECT_EQ(
      front.Look({{-1e-7F, 0, 9}, Moved(kView.target, {-900, 0, 0})}).exposure,
      1);
}

TEST(ExactScan, TheTipOfANeedleCastsNoShadowBeyondIt) {
  // Near the eye, a needle covers the first half of a far slit, and points
  // along the rest.
  for (const float side : {1.0F, -1.0F}) {
    Stage stage;
    stage.Block(Kind::kBrush, {{450, -99, -99}, {451, 99, 29.99F}})
        .Block(Kind::kBrush, {{450, -99, 30.01F}, {451, 99, 99}})
        .Facet(Kind::kTriangle, {{{-490, 0.05F * side, 30},
                                  {-490, -9 * side, 30.001F},
                                  {-490, -9 * side, 29.999F}}});
    EXPECT_GT(stage.Look(kView).aim.y * side, 5);
  }
}

TEST(ExactScan, AVastSlantedTriangleHidesOnlyWhatIsBehindIt) {
  Stage stage;
  stage.Facet(Kind::kTriangle,
              {{{-1e5, -9e5, -3e5}, {1e5, 9e5, 3e5 + 66}, {7e4, 8e5, -9e5}}});
  Random random(3);
  for (int i = 0; i < 200; ++i) {
    const BoxView view = {kView.eye + random.Vector(50), kView.target};
    EXPECT_NEAR(stage.Look(view).exposure, stage.AskTwin(view).exposure, 0.01);
  }
}

TEST(ExactScan, LooksAcrossTheWholeRange) {
  Stage stage;
  stage.Block(Kind::kBrush, {{0, -1e9, -1e9}, {1e6, 1e9, 0}});
  const Box3f huge = {{9e8, -1e7, -1e7}, {1e9, 1e7, 1e7}};
  EXPECT_NEAR(stage.Look({{-1e9, 0, 0}, huge}).exposure, 0.5, 0.001);
}

// A triangle's neighbours are found without a line, so without the ray kernel's
// filter.
TEST(ExactScan, OneTriangleThatDoesNotBlockOpensAWall) {
  constexpr uint32_t kOpaque = 1;
  constexpr uint32_t kGlass = 3;
  constexpr uint32_t kClip = 4;
  // A wall of 4 × 4 quads that is a little larger than it needs to be.
  const auto is_visible = [](uint32_t odd, uint32_t contents,
                             std::vector<solids::Placement> placements = {}) {
    solids::World::Parts parts = {
        .rules = {.sight_mask = kOpaque, .glass = kGlass},
        .submodels = {{.number = 1}}};
    for (uint32_t i = 0; i < 32; ++i) {
      const auto corner = [&](uint32_t right, uint32_t up) {
        const uint32_t column = i / 2 % 4 + right;
        const uint32_t row = i / 8 + up;
        return Vec3f{0, 4.2F * column - 8.4F, 9.2F * row + 14.6F};
      };
      parts.solids.Add(solids::Triangle{corner(0, 0), corner(1, 1),
                                        corner(i % 2, 1 - i % 2)},
                       {Kind::kTriangle, i, uint32_t{i == odd},
                        i == odd ? contents : kOpaque});
    }
    const solids::World world(std::move(parts));
    Budget budget;
    Result result;
    EXPECT_OK(SolidScene::Make(world, {},
                               {.blocked_by = solids::BlockedBy::kSight,
                                .placements = std::move(placements)},
                               budget)
                  ->RunViews({}, {kView}, {&result, 1}, budget));
    return result.visible;
  };
  for (uint32_t odd = 0; odd < 32; ++odd) {
    SCOPED_TRACE(odd);
    EXPECT_FALSE(is_visible(odd, kOpaque));
    EXPECT_TRUE(is_visible(odd, kGlass));
    EXPECT_TRUE(is_visible(odd, kClip));
    EXPECT_TRUE(is_visible(odd, kOpaque, {{.submodel = 1, .removed = true}}));
    EXPECT_FALSE(is_visible(odd, kOpaque, {{.submodel = 1}}));
  }
}

// Its quads are bent, some look concave, and some of the boxes reach through.
TEST(ExactScan, AgreesWithTheTwinOnACrumpledSheetWithHoles) {
  Random random(6);
  constexpr int kSide = 24;
  std::vector<Vec3f> points;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    points.push_back(Vec3f{0, 20.0F * (i % kSide) - 230, 20.0F * row - 230} +
                     random.Vector(9));
  }
  Stage stage;
  for (int i = 0; i + kSide + 1 < kSide * kSide; ++i) {
    for (const int third : {i + 1, i + kSide}) {
      if (i % kSide == kSide - 1 || random.Between(0, 1) < 0.02F) continue;
      stage.Facet(Kind::kTriangle,
                  {points[i], points[i + kSide + 1], points[third]});
    }
  }
  std::vector<BoxView> views;
  for (int i = 0; i < 400; ++i) {
    const Vec3f at = random.Within({{-10, -120, -120}, {90, 80, 80}});
    views.push_back({random.Within({{-300, -150, -150}, {-30, 150, 150}}),
                     {at, at + random.Within({{9, 9, 9}, {48, 48, 80}})}});
  }
  const std::vector<Result> results = stage.LookAll(views, false);
  test::ForEachInstructionSet(
      [&] { EXPECT_EQ(stage.LookAll(views, false), results); });
  int hidden = 0;
  int glimpsed = 0;
  for (size_t i = 0; i < views.size(); ++i) {
    ASSERT_EQ(stage.LookAll({views[i]}, false)[0], results[i]) << i;
    const auto [exposure, clearance] = stage.AskTwin(views[i]);
    if (clearance > kTolerance * 150) {
      ASSERT_TRUE(stage.Look(views[i]).visible) << i;
      glimpsed += exposure < 0.1 ? 1 : 0;
    } else if (clearance < 1e-8) {
      ASSERT_FALSE(results[i].visible) << i;
      ++hidden;
    }
  }
  EXPECT_GT(hidden, 100);
  EXPECT_GT(glimpsed, 40);
}

// Both ways to subtract, on pieces with up to the most corners.
TEST(Subtraction, LeavesWhatClippingDoesNotKeep) {
  using Polygon = std::vector<Vec3d>;
  const auto area = [](const Polygon& polygon) {
    double sum = 0;
    for (size_t i = 2; i < polygon.size(); ++i) {
      sum += Cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]).x;
    }
    return sum / 2;
  };
  const auto polygon_of = [](const Piece& piece) {
    Polygon polygon;
    for (uint32_t i = 0; i < piece.size; ++i) {
      polygon.push_back(piece.InSpace(piece.u[i], piece.v[i]));
    }
    return polygon;
  };
  const Frame frame({{}, {{100, -10, -10}, {101, 10, 10}}});
  const auto shadows = std::make_unique<QuadShadows>();
  test::ForEachInstructionSet([&] {
    Random random(7);
    for (uint32_t trial = 0; trial < 600; ++trial) {
      Piece piece = {{}, {}, 3 + trial % (Piece::kMaxCorners - 2), 0, 100, 0};
      for (uint32_t i = 0; i < Piece::kMaxCorners; ++i) {
        const double angle =
            2 * std::numbers::pi * std::min(i, piece.size - 1) / piece.size;
        piece.u[i] = 10 * std::cos(angle);
        piece.v[i] = 10 * std::sin(angle);
      }
      const auto corner = [&] { return Vec3f{50, 0, 0} + random.Vector(8); };
      shadows->Clear();
      shadows->Add(frame, {{corner(), corner(), corner()}, corner()}, {});
      shadows->Cast();
      ASSERT_FALSE(shadows->IsEdgeOn(0));
      Shadow shadow;
      shadow.Become(*shadows, 0);
      Polygon shaded = polygon_of(piece);
      for (const HalfSpace& side : shadow.sides()) {
        shaded = Clipped(shaded, [&](Vec3d at) { return side.Gap(at); });
      }
      std::array<PieceList, 2> lists;
      lists[0].Add() = lists[1].Add() = piece;
      SubtractShadow(shadow, SIZE_MAX, 0, lists[0]);
      SubtractQuads(*shadows, {{&lists[1], 0, 0}});
      for (const PieceList& left : lists) {
        double sum = 0;
        for (size_t i = 0; i < left.size(); ++i) {
          sum += area(polygon_of(left[i]));
        }
        ASSERT_NEAR(sum, area(polygon_of(piece)) - area(shaded), 1e-9) << trial;
      }
    }
  });
}

// Leaves, which together hide the target.
void AddFoliage(Stage& stage) {
  Random random(4);
  for (int i = 0; i < 20'000; ++i) {
    const Vec3f at = random.Within({{-9, -12, 10}, {9, 12, 56}});
    stage.Facet(Kind::kTriangle,
                {at + random.Vector(2.5), at + random.Vector(2.5),
                 at + random.Vector(2.5)});
  }
}

TEST(ExactScan, RunningOutOfBudgetIsAnErrorThatNamesTheView) {
  Stage stage;
  AddFoliage(stage);
  EXPECT_FALSE(stage.Look(kView).visible);
  const BoxView edge = {kView.eye, Moved(kView.target, {0, 20, 0})};
  EXPECT_NEAR(stage.Look(edge).exposure, 0.28, 0.05);
  Result result;
  Budget budget(nullptr, 60'000);
  EXPECT_TRUE(
      FailsWith(stage.scene().RunViews({}, {kView}, {&result, 1}, budget),
                "the view from (-500, 0, 30) to (516, 0, 36): needs more than "
                "the limit"));
  Budget another(nullptr, 60'000);
  EXPECT_TRUE(FailsWith(
      stage.scene().RunViews({.exposure = true}, {edge}, {&result, 1}, another),
      "needs more than the limit"));
}

TEST(ExactScan, BadViewsAreNamed) {
  Stage stage;
  const auto with = [&](const BoxView& view) {
    Budget budget;
    std::vector<Result> results(2);
    return stage.scene().RunViews({}, {kView, view}, absl::MakeSpan(results),
                                  budget);
  };
  EXPECT_TRUE(FailsWith(with({{NAN, 0, 0}, kView.target}), "views[1].eye"));
  EXPECT_TRUE(FailsWith(with({{}, {{1, 1, 1}, {}}}), "views[1].target"));
  EXPECT_TRUE(FailsWith(with({{}, {{}, {1, NAN, 1}}}), "views[1].target"));
  EXPECT_TRUE(FailsWith(with({{}, {{}, {1, 0, 1}}}), "has no size along y"));
}

// Blocks and facets of every kind, in a slab between the eyes and the targets
// and around the targets. With `is_snapped` they are on a coarse grid, as the
// views then are, so that much is coplanar.
struct Clutter {
  Clutter(unsigned seed, bool is_snapped, Vec3f offset = {}, float scale = 1) {
    Random random(seed);
    const auto within = [&](const Box3f& box) {
      Vec3f point = random.Within(box);
      for (int axis = 0; axis < 3 && is_snapped; ++axis) {
        point[axis] = 16 * std::round(point[axis] / 16);
      }
      return point;
    };
    for (int i = 0; i < 150; ++i) {
      const Vec3f at = within({{-100, -200, -200}, {250, 150, 150}});
      const Box3f box = Moved(Box3f{at, at + within({{9, 9, 9}, {40, 90, 90}})},
                              offset, scale);
      const Kind kind =
          std::array{Kind::kBrush, Kind::kTriangle, Kind::kPatch}[i % 3];
      const Vec3f angles = is_snapped ? Vec3f{} : random.Vector(180);
      if (i % 4 == 0 && kind != Kind::kBrush) {
        stage.Facet(kind, {box.mins, box.maxs,
                           Vec3f{box.mins.x, box.maxs.y, box.mins.z}});
      } else {
        stage.Block(kind, box, angles);
      }
    }
    for (int i = 0; i < 150; ++i) {
      const Vec3f at = within({{0, -150, -150}, {400, 150, 150}});
      views.push_back(
          Moved(BoxView{within({{-500, -150, -150}, {-250, 150, 150}}),
                        {at, at + within({{9, 9, 9}, {48, 48, 80}})}},
                offset, scale));
    }
  }

  Stage stage;
  std::vector<BoxView> views;
};

TEST(ExactScan, AgreesWithTheTwin) {
  int hidden = 0;
  int slivers = 0;
  int too_close_to_call = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    const float far = seed % 3 == 2 ? 16'384 : 0;
    Clutter clutter(seed, seed % 2 == 0, {far, -far, far});
    for (const BoxView& view : clutter.views) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << view.eye
                                      << view.target.mins << view.target.maxs);
      const Result ours = clutter.stage.Look(view);
      const auto [exposure, clearance] = clutter.stage.AskTwin(view);
      if (clearance > kTolerance / 2 * (far + 500)) {
        ASSERT_TRUE(ours.visible) << clearance << " " << exposure;
        ASSERT_NEAR(ours.exposure, exposure, far == 0 ? 0.002 : 0.02);
        slivers += exposure < 0.02 ? 1 : 0;
      } else if (clearance < 1e-8) {
        ASSERT_FALSE(ours.visible);
        ++hidden;
      } else {
        ++too_close_to_call;
      }
    }
  }
  EXPECT_GT(hidden, 400);
  EXPECT_GT(slivers, 40);
  EXPECT_LT(too_close_to_call, 10);
}

// The silhouette that a search begins with differs in each of 26 directions.
TEST(ExactScan, AgreesWithTheTwinFromEverySide) {
  Clutter clutter(1, /*is_snapped=*/false);
  int hidden = 0;
  int partly_hidden = 0;
  for (size_t i = 0; i < 4 * clutter.views.size(); ++i) {
    const auto step = [&](size_t period) {
      return static_cast<float>(i / period % 3) - 1;
    };
    const Vec3f away = {step(1), step(3), step(9)};
    if (away == Vec3f{}) continue;
    const Box3f target = clutter.views[i / 4].target;
    const BoxView view = {Centre(target).As<float>() + away * 700, target};
    SCOPED_TRACE(testing::Message() << view.eye << target.mins << target.maxs);
    const auto [exposure, clearance] = clutter.stage.AskTwin(view);
    if (clearance > kTolerance * 500) {
      ASSERT_TRUE(clutter.stage.Look(view).visible);
      partly_hidden += exposure < 0.5 ? 1 : 0;
    } else if (clearance < 1e-8) {
      ASSERT_FALSE(clutter.stage.Look(view).visible);
      ++hidden;
    }
  }
  EXPECT_GT(hidden, 40);
  EXPECT_GT(partly_hidden, 40);
}

TEST(ExactScan, ABiggerBoxIsNeverLessVisible) {
  int revealed = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    Clutter clutter(seed, seed % 2 == 0);
    if (seed % 3 == 0) clutter.stage.Smoke({{-150, 40, 0}, 90});
    std::vector<Result> before = clutter.stage.LookAll(clutter.views, false);
    for (const float padding : {0.01F, 1.0F, 8.0F, 64.0F, 400.0F}) {
      for (BoxView& view : clutter.views) {
        view.target = Padded(view.target, padding);
      }
      const auto after = clutter.stage.LookAll(clutter.views, false);
      for (size_t i = 0; i < after.size(); ++i) {
        ASSERT_GE(after[i].visible, before[i].visible) << seed << ", " << i;
        revealed += after[i].visible && !before[i].visible ? 1 : 0;
      }
      before = after;
    }
  }
  EXPECT_GT(revealed, 400);
}

TEST(ExactScan, DependsOnNeitherScaleNorBatchNorInstructionSet) {
  Clutter clutter(1, false);
  clutter.stage.Smoke({{-150, 40, 0}, 50});
  const std::vector<Result> wanted = clutter.stage.LookAll(clutter.views);
  test::ForEachInstructionSet(
      [&] { EXPECT_EQ(clutter.stage.LookAll(clutter.views), wanted); });
  for (const float scale : {64.0F, 1.0F / 64}) {
    Clutter scaled(1, false, {}, scale);
    scaled.stage.Smoke({Vec3f{-150, 40, 0} * scale, 50 * scale});
    for (size_t i = 0; i < wanted.size(); ++i) {
      Result result = scaled.stage.LookAll({scaled.views[i]})[0];
      result.aim = result.aim * (1 / scale);
      result.origin = result.origin * (1 / scale);
      ASSERT_EQ(result, wanted[i]) << i;
    }
  }
}

TEST(Smoke, HidesExactlyItsCone) {
  // The corners of the near face are the last of the box to go.
  const BoxView view = {{-500, 0, 36}, kView.target};
  const double rim = std::hypot(16.0, 36.0);
  const auto radius = static_cast<float>(500 * rim / std::hypot(rim, 1000.0));
  const auto look_through = [&](float size) {
    return Stage().Smoke({{0, 0, 36}, size}).Look(view);
  };
  EXPECT_EQ(look_through(radius + kTolerance * 500).blocker.kind,
            BlockerKind::kSmoke);
  EXPECT_TRUE(look_through(radius - 1e-5F).visible);
  EXPECT_NEAR(look_through(5).exposure, 1 - std::numbers::pi * 100 / (32 * 72),
              1e-3);
  EXPECT_EQ(look_through(0).exposure, 1);
}

TEST(Smoke, HidesWhatIsInItAndAllFromInIt) {
  EXPECT_FALSE(Stage().Smoke({{516, 0, 36}, 44}).Look(kView).visible);
  EXPECT_FALSE(Stage().Smoke({{-600, 0, 30}, 101}).Look(kView).visible);
  EXPECT_EQ(Stage().Smoke({{-600, 0, 30}, 100}).Look(kView).exposure, 1);
  EXPECT_EQ(Stage().Smoke({{600, 0, 36}, 99}).Look(kView).exposure, 1);
  // It comes through the near face in a disc of radius 12.
  EXPECT_NEAR(Stage().Smoke({{535, 0, 30}, 37}).Look(kView).exposure,
              1 - std::numbers::pi * 144 / (32 * 72), 1e-3);
}

// The share of a grid on the near face of kView's target that shows.
double GridExposure(absl::Span<const Sphere> spheres, float wall_top) {
  const Vec3d eye = {-500, 0, 36};
  int clear = 0;
  for (int i = 0; i < 64 * 144; ++i) {
    const int row = i / 64;
    const Vec3d line =
        Vec3d{500, (i % 64) / 2.0 - 15.75, row / 2.0 + 0.25} - eye;
    const auto stops = [&](const Sphere& sphere) {
      const Vec3d centre = sphere.centre.As<double>() - eye;
      const double t =
          std::clamp(Dot(centre, line) / Dot(line, line), 0.0, 1.0);
      return Length(line * t - centre) < sphere.radius;
    };
    if (eye.z + line.z / 2 > wall_top && std::ranges::none_of(spheres, stops)) {
      ++clear;
    }
  }
  return clear / (64.0 * 144);
}

TEST(Smoke, SharesTheHidingWithWallsAndOtherSmoke) {
  Random random(5);
  int hidden = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const float wall_top = random.Between(20, 45);
    Stage stage;
    stage.Block(Kind::kBrush, {{0, -99, -99}, {0.01F, 99, wall_top}});
    std::vector<Sphere> spheres(4);
    for (Sphere& sphere : spheres) {
      sphere = {random.Within({{0, -40, 30}, {540, 40, 80}}),
                random.Between(10, 40)};
      stage.Smoke(sphere);
    }
    const Result result = stage.Look({{-500, 0, 36}, kView.target});
    const double wanted = GridExposure(spheres, wall_top);
    ASSERT_NEAR(result.exposure, wanted, 0.01) << trial;
    ASSERT_TRUE(result.visible || wanted == 0) << trial;
    hidden += result.visible ? 0 : 1;
  }
  EXPECT_GT(hidden, 20);
  EXPECT_LT(hidden, 130);
}

}  // namespace
}  // namespace hullcast::scan
