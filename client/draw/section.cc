#include "client/draw/section.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "client/draw/raster.h"

namespace hullcast::draw {
namespace {

// Of two things that a section cuts at once, the greater shows.
int Prominence(const Pen* pen) {
  constexpr std::array kOrder = {&pens::kBeside, &pens::kClip, &pens::kSky,
                                 &pens::kSolid,  &pens::kDoor, &pens::kBody,
                                 &pens::kStruck};
  if (pen == nullptr) return -2;
  const auto* found = std::ranges::find(kOrder, pen);
  return found == kOrder.end() ? -1 : static_cast<int>(found - kOrder.begin());
}

class SampleChooser {
 public:
  SampleChooser(const Model& model, const Camera& camera, const Box3d& box,
                absl::Span<const SolidId> struck, double horizon)
      : model_(model), struck_(struck), horizon_(horizon) {
    const Vec3d half = (box.maxs - box.mins) * 0.5;
    const double reach =
        std::abs(half.x * camera.away.x) + std::abs(half.y * camera.away.y);
    const double middle = Dot(Centre(box), camera.away);
    nearest_ = std::min(middle - reach, 0.0);
    furthest_ = std::max(middle + reach, 0.0);
  }

  Sample operator()(absl::Span<const Crossing> line) const {
    Sample best;
    for (const Crossing& crossing : line) {
      const Shape& shape = model_.shapes[crossing.face->shape];
      const bool is_cut = crossing.enter <= 0 && crossing.leave >= 0;
      const bool is_unseen = shape.material == v1::MATERIAL_CLIP ||
                             shape.material == v1::MATERIAL_SKY;
      if (crossing.leave < nearest_ ||
          (shape.material == v1::MATERIAL_VOLUME && !is_cut)) {
        continue;
      }
      const bool is_struck = shape.material != v1::MATERIAL_VOLUME &&
                             std::ranges::count(struck_, shape.identity) > 0;
      if (crossing.enter > furthest_) {
        if (best.pen != nullptr || crossing.enter > horizon_) break;
        if (is_unseen) continue;
        if (is_struck) return {&pens::kStruckBeyond};
        return {&pens::kBeyond,
                shape.is_flat() ? 0 : model_.PlaneKey(*crossing.face)};
      }
      const Pen* pen = is_struck ? &pens::kStruck
                       : is_cut  ? &shape.pen()
                                 : &pens::kBeside;
      if (Prominence(pen) > Prominence(best.pen)) best = {pen};
    }
    return best;
  }

 private:
  const Model& model_;
  absl::Span<const SolidId> struck_;
  // Depths: how far back things show, and what the box sweeps.
  double horizon_;
  double nearest_;
  double furthest_;
};

// Adds the line in which the sheet cuts `face`, from `left` to `right`.
void AddCut(absl::Span<const Vec3f> face, const Camera& camera, double left,
            double right, const Panel& panel, Path& path) {
  std::vector<Point2> ends;
  Vec3d from = camera.Locate(face.back().As<double>());
  for (const Vec3f& corner : face) {
    const Vec3d to = camera.Locate(corner.As<double>());
    if ((from.z < 0) != (to.z < 0)) {
      ends.push_back(
          FromAbove(from + (to - from) * (from.z / (from.z - to.z))));
    }
    from = to;
  }
  if (ends.size() != 2) return;
  const auto [a, b] = std::ranges::minmax({ends[0], ends[1]}, {}, &Point2::x);
  if (a.x > right || b.x < left ||
      !Overlap(Rect::Around(a, b), panel.frame().world)) {
    return;
  }
  const double width = b.x - a.x;
  path.AddLine(
      panel.ToPixels({a.x < left ? Lerp(a, b, (left - a.x) / width) : a,
                      b.x > right ? Lerp(a, b, (right - a.x) / width) : b}));
}

}  // namespace

Section::Section(absl::Span<const Vec3d> points, bool y_down) {
  Vec3d across = {1, 0, 0};
  double distance = 0;
  for (size_t i = 0; i + 1 < points.size(); ++i) {
    const Vec3d from = {points[i].x, points[i].y, 0};
    const Vec3d step = Vec3d{points[i + 1].x, points[i + 1].y, 0} - from;
    if (step != Vec3d{}) across = Normalized(step);
    const Vec3d away = Vec3d{-across.y, across.x, 0} * (y_down ? -1.0 : 1.0);
    legs_.push_back({{from - across * distance, across, {0, 0, 1}, away},
                     distance,
                     distance + Length(step)});
    distance = legs_.back().right;
  }
  legs_.front().left = -Rect::kInfinity;
  legs_.back().right = Rect::kInfinity;
}

void Section::Draw(const Model& model, const Box3d& box,
                   absl::Span<const SolidId> struck, Panel& panel) const {
  const Frame& frame = panel.frame();
  Raster raster(frame);
  Path cuts;
  Path struck_cuts;
  for (const Leg& leg : legs_) {
    const SampleChooser choose(model, leg.camera, box, struck,
                               frame.world.LongerSide() / 4);
    Rasterize(
        model, leg.camera, frame,
        [&](size_t i, absl::Span<const Crossing> line) {
          raster.samples[i] = choose(line);
        },
        leg.left, leg.right);
    for (const Face& face : model.faces) {
      const Shape& shape = model.shapes[face.shape];
      if (!shape.is_flat()) continue;
      AddCut(
          model.CornersOf(face), leg.camera, leg.left, leg.right, panel,
          std::ranges::count(struck, shape.identity) > 0 ? struck_cuts : cuts);
    }
  }
  DrawOutlines(raster, panel);
  panel.Draw(pens::kUpright, cuts);
  panel.Draw(pens::kStruckOutline, struck_cuts);
}

void Section::DrawBends(Panel& panel) const {
  // The cosine of an angle too small to be worth marking.
  constexpr double kStraight = 0.999;
  const Rect& world = panel.frame().world;
  Path bends;
  for (size_t i = 1; i < legs_.size(); ++i) {
    const Leg& leg = legs_[i];
    if (Dot(leg.camera.across, legs_[i - 1].camera.across) < kStraight) {
      bends.AddLine(
          panel.ToPixels({{leg.left, world.low.y}, {leg.left, world.high.y}}));
    }
  }
  panel.Draw(pens::kBend, bends);
}

}  // namespace hullcast::draw
