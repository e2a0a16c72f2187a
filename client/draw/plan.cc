#include "client/draw/plan.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "client/draw/raster.h"

namespace hullcast::draw {
namespace {

// Depth is -z.
constexpr Camera kFromAbove = {{}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
// Stands for a floor until its height has chosen a pen.
constexpr const Pen* kFloor = pens::kFloors.data();
constexpr float kNoFloor = -HUGE_VALF;

// What shows at one spot.
struct Spot {
  const Pen* pen = nullptr;
  float floor = kNoFloor;
  bool is_level = false;
};

class SpotChooser {
 public:
  SpotChooser(const Model& model, const v1::MapInfo& map,
              const HeightRange& range)
      : model_(model),
        range_(range),
        floor_pen_(range.must_be_clear ? &pens::kPlainFloor : kFloor),
        is_sealed_(map.brush_count() > 0) {}

  Spot operator()(absl::Span<const Crossing> column) const {
    const Pen* solid = SolidInRange(column);
    if (range_.must_be_clear && solid != nullptr) return {solid};
    // A clip brush may be a lid over the real floor, and the sky a bottom.
    Spot fallback = {solid};
    float ceiling = HUGE_VALF;
    for (const Crossing& crossing : column) {
      const Shape& shape = ShapeOf(crossing);
      if (shape.material == v1::MATERIAL_VOLUME) continue;
      const float top = -crossing.enter;
      if (IsFloor(crossing, ceiling)) {
        const Pen* pen = &shape.pen();
        if (pen == &pens::kClip || pen == &pens::kSky) {
          fallback = {pen == &pens::kClip ? pen : nullptr};
        } else {
          return {
              Covering(column, top, pen == &pens::kSolid ? floor_pen_ : pen),
              top, std::abs(crossing.face->normal.z) > 0.999F};
        }
      }
      ceiling = std::min(ceiling, -crossing.leave);
    }
    return fallback;
  }

 private:
  // In a Quake map, no player fits in a lower gap.
  static constexpr float kHeadroom = 24;

  const Shape& ShapeOf(const Crossing& crossing) const {
    return model_.shapes[crossing.face->shape];
  }

  bool IsFloor(const Crossing& crossing, float ceiling) const {
    const float top = -crossing.enter;
    const bool is_back =
        ShapeOf(crossing).identity.kind == v1::SOLID_KIND_PATCH &&
        crossing.face->normal.z < 0;
    if (is_back || top > range_.high || ceiling < range_.low) return false;
    return is_sealed_ ? std::isfinite(ceiling) && ceiling - top >= kHeadroom
                      : ceiling > top;
  }

  const Pen* SolidInRange(absl::Span<const Crossing> column) const {
    const Pen* pen = nullptr;
    for (const Crossing& crossing : column) {
      const Shape& shape = ShapeOf(crossing);
      if (shape.material == v1::MATERIAL_VOLUME ||
          -crossing.enter < range_.low || -crossing.leave > range_.high) {
        continue;
      }
      // Doors and bodies show in front of solid, and solid in front of clip.
      if (&shape.pen() == &pens::kDoor || &shape.pen() == &pens::kBody) {
        return &shape.pen();
      }
      const bool is_clip = shape.material == v1::MATERIAL_CLIP;
      if (pen == nullptr || !is_clip) {
        pen = is_clip ? &pens::kClip : &pens::kSolid;
      }
    }
    return pen;
  }

  // The pen of a liquid or trigger that lies on `floor`, or else `bare`.
  const Pen* Covering(absl::Span<const Crossing> column, float floor,
                      const Pen* bare) const {
    for (const Crossing& crossing : column) {
      if (ShapeOf(crossing).material == v1::MATERIAL_VOLUME &&
          -crossing.enter > floor && -crossing.leave < floor + kHeadroom) {
        return &ShapeOf(crossing).pen();
      }
    }
    return bare;
  }

  const Model& model_;
  const HeightRange& range_;
  const Pen* floor_pen_;
  // A compiled Quake map is closed at the top, so what is open above is roof.
  const bool is_sealed_;
};

std::vector<Spot> ChooseSpots(const Model& model, const v1::MapInfo& map,
                              const HeightRange& range, const Frame& frame) {
  const SpotChooser choose(model, map, range);
  std::vector<Spot> spots(static_cast<size_t>(frame.size.x * frame.size.y) *
                          kSamplesPerPixel * kSamplesPerPixel);
  Rasterize(model, kFromAbove, frame,
            [&](size_t i, absl::Span<const Crossing> column) {
              spots[i] = choose(column);
            });
  return spots;
}

// Leaves out the lowest tenth and the highest hundredth, or a pit and a few
// spires would use up all the colours.
std::optional<Ramp> RampOf(absl::Span<const Spot> spots) {
  std::vector<float> heights;
  for (const Spot& spot : spots) {
    if (spot.pen == kFloor) heights.push_back(spot.floor);
  }
  if (heights.empty()) return std::nullopt;
  const auto ranked = [&](size_t rank) {
    std::ranges::nth_element(heights,
                             heights.begin() + static_cast<ptrdiff_t>(rank));
    return heights[rank] + 0.0;  // Adding zero turns -0 into 0.
  };
  const size_t last = heights.size() - 1;
  const Ramp usual = {ranked(last / 10), ranked(last - last / 100)};
  return usual.low < usual.high ? usual : Ramp{ranked(0), ranked(last)};
}

Sample Shade(const Spot& spot, Ramp ramp) {
  if (spot.pen != kFloor) return {spot.pen};
  // A level floor is outlined where it steps by this share of the ramp. A slope
  // is outlined only where its colour changes, which gives contours.
  constexpr int kSteps = 100;
  const double range = ramp.high > ramp.low ? ramp.high - ramp.low : 1;
  const double share = std::clamp((spot.floor - ramp.low) / range, -2.0, 3.0);
  const int last = pens::kFloors.size() - 1;
  return {
      &pens::kFloors[std::clamp<int64_t>(std::lround(share * last), 0, last)],
      spot.is_level ? static_cast<int>(std::lround(share * kSteps))
                    : INT32_MAX};
}

// From above, upright patches and triangles have no area, so they are lines.
void DrawUprights(const Model& model, const HeightRange& range,
                  absl::Span<const Spot> spots, int width, Panel& panel) {
  constexpr float kUpright = 0.05F;
  const Frame& frame = panel.frame();
  std::vector<bool> drawn(spots.size());
  Path path;
  for (const Face& face : model.faces) {
    const Shape& shape = model.shapes[face.shape];
    if (!shape.is_flat() || std::abs(face.normal.z) > kUpright) continue;
    const auto [low, high] = FromAbove(shape.bounds);
    const bool rises = face.normal.x * face.normal.y < 0;
    const std::vector<Point2> ends = panel.ToPixels(
        {{low.x, rises ? low.y : high.y}, {high.x, rises ? high.y : low.y}});
    // Judged at the middle of the part that may be in view.
    const Point2 middle = Lerp(frame.Nearest(low), frame.Nearest(high), 0.5);
    const Point2 sample = frame.ToPixels(middle) * kSamplesPerPixel;
    if (!Overlap(frame.world, {low, high}) || sample.x < 0 || sample.y < 0) {
      continue;
    }
    const size_t i =
        static_cast<size_t>(sample.y) * width + static_cast<size_t>(sample.x);
    if (i >= spots.size() || drawn[i] || spots[i].floor > shape.bounds.maxs.z ||
        shape.bounds.mins.z > range.high || shape.bounds.maxs.z < range.low) {
      continue;
    }
    drawn[i] = true;
    path.AddLine(ends);
  }
  panel.Draw(pens::kUpright, path);
}

}  // namespace

Panel PanelFromAbove(std::string title, const Job& job, const Rect& content,
                     Point2 size) {
  const bool y_down = job.y_down || IsLeftHanded(job.map);
  return {
      std::move(title),
      Frame::Around(content, size, y_down),
      {.up = UpOf(job.map) == UpAxis::kY ? "z" : "y", .unit = UnitOf(job.map)}};
}

void DrawPlan(const Model& model, const v1::MapInfo& map,
              const HeightRange& range, Panel& panel) {
  const std::vector<Spot> spots = ChooseSpots(model, map, range, panel.frame());
  const std::optional<Ramp> ramp = RampOf(spots);
  if (ramp) panel.set_ramp({ramp->low, ramp->high, NameOf(UpOf(map))});
  Raster raster(panel.frame());
  std::ranges::transform(spots, raster.samples.begin(), [&](const Spot& spot) {
    return Shade(spot, ramp.value_or(Ramp{}));
  });
  DrawOutlines(raster, panel);
  DrawUprights(model, range, spots, raster.width, panel);
}

Rect FloorBounds(const Model& model, const v1::MapInfo& map,
                 const HeightRange& range) {
  constexpr int kPixels = 128;
  constexpr int kSamples = kPixels * kSamplesPerPixel;
  const Rect whole = FromAbove(InPlanAxes(map, map.bounds()));
  const Frame frame = Frame::Around(whole, {kPixels, kPixels}, true);
  const double spacing = 1 / (frame.scale * kSamplesPerPixel);
  const std::vector<Spot> spots = ChooseSpots(model, map, range, frame);
  Rect bounds;
  for (int y = 0; y < kSamples; ++y) {
    for (int x = 0; x < kSamples; ++x) {
      if (spots[y * kSamples + x].floor == kNoFloor) continue;
      bounds = bounds.Including(frame.world.low +
                                Point2{x + 0.5, y + 0.5} * spacing);
    }
  }
  return bounds.empty() ? whole : bounds.Grown(spacing);
}

}  // namespace hullcast::draw
