#include "core/trace/bezier_trace.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "absl/container/inlined_vector.h"
#include "core/base/status.h"
#include "core/solids/limits.h"
#include "core/trace/curve.h"
#include "core/trace/least_gap.h"
#include "core/trace/path_packet.h"
#include "core/trace/path_sweep.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

// The coefficients of a curve of degree n sum to at most 3ⁿ times its size.
// This bounds the error of evaluating it, by degree and per unit of size.
constexpr auto kErrorPerSize = [] {
  std::array<double, kMaxDegree + 1> errors = {0x1p-50};
  for (int n = 1; n <= kMaxDegree; ++n) errors[n] = 3 * errors[n - 1];
  return errors;
}();

PathSweep::Path Survey(Path path) {
  PathSweep::Path survey = {.stands_still = true};
  for (const SpaceCurve& curve : path) {
    float size = 0;
    for (const Vec3f& point : curve) {
      survey.reach = std::max<double>(survey.reach, MaxNorm(point));
      size = std::max(size, MaxNorm(point - curve.front()));
    }
    survey.stands_still &= size == 0 && curve.front() == path.front().front();
    survey.error =
        std::max(survey.error, kErrorPerSize[curve.size() - 1] * size);
  }
  return survey;
}

// Follows one path leg by leg. Leg 2i is curve i, and leg 2i + 1 the straight
// line after it, which is skipped where there is no gap.
class Tracer {
 public:
  Tracer(const Scene& scene, const PathOptions& options,
         const SweepContext& context, Path path, PathSweep& sweep)
      : scene_(scene),
        options_(options),
        context_(context),
        path_(path),
        sweep_(sweep),
        curve_(sweep.curve()) {
    sweep.Begin(context, Survey(path));
  }

  // False if no leg is left that matters.
  bool StartNextLeg() {
    if (next_leg_ == leg_count() || sweep_.is_decided()) return false;
    while (!Load(next_leg_++)) continue;
    sweep_.StartCurve(loaded_, Tolerance());
    return true;
  }

  // Check the budget afterwards.
  void Finish(PathResult& result) {
    context_.budget.StartQuery();
    Describe(result);
    if (options_.distance) FindNearest(result);
  }

 private:
  size_t leg_count() const { return 2 * path_.size() - 1; }

  // False if the leg is skipped.
  bool Load(uint32_t leg) {
    const SpaceCurve& before = path_[leg / 2];
    if (leg % 2 == 0) {
      curve_.SetBezier(before);
    } else {
      const Vec3f line[] = {before.back(), path_[leg / 2 + 1].front()};
      if (line[0] == line[1]) return false;
      curve_.SetBezier(line);
    }
    loaded_ = leg;
    return true;
  }

  double Tolerance() const {
    if (options_.tolerance) return *options_.tolerance;
    return kToleranceShare * (curve_.size() + MaxNorm(context_.body.reach()));
  }

  Vec3d PositionOf(const Finding& finding) {
    if (finding.curve != loaded_) Load(finding.curve);
    return curve_.At(finding.contact.t);
  }

  static PathPoint PointOf(const Finding& finding, Vec3f position) {
    // Rounded down, so that the path up to `t` is free too.
    auto t = static_cast<float>(finding.contact.t);
    if (t > finding.contact.t) t = std::nextafter(t, 0.0F);
    return {finding.curve / 2, finding.curve % 2 == 1, t, position};
  }

  void Describe(PathResult& result) {
    const Vec3f start = path_.front().front();
    const bool starts_free = sweep_.starts_in() == solids::kNoSolid;
    result = {.outcome = starts_free ? Outcome::kClear : Outcome::kStartSolid,
              .started_in = scene_.LabelOf(sweep_.starts_in())};
    if (sweep_.stays_in() != solids::kNoSolid) {
      result.outcome = Outcome::kAllSolid;
      result.where.position = start;
      result.solid = scene_.LabelOf(sweep_.stays_in());
      return;
    }
    const Finding& strike = sweep_.strike();
    if (strike.solid == solids::kNoSolid) {
      result.where = {static_cast<uint32_t>(path_.size() - 1), false, 1,
                      path_.back().back()};
      result.solid = result.started_in;
      return;
    }
    if (starts_free) result.outcome = Outcome::kHit;
    const Vec3f position = sweep_.Settle(PositionOf(strike), start);
    result.where = PointOf(strike, position);
    result.normal = strike.contact.normal.As<float>();
    result.surface_flags = sweep_.SurfaceFlagsStruck();
    result.solid = scene_.LabelOf(strike.solid);
  }

  void FindNearest(PathResult& result) {
    if (sweep_.starts_in() != solids::kNoSolid) {
      result.nearest = {.where = {.position = path_.front().front()},
                        .solid = result.started_in};
      return;
    }
    Finding nearest;
    nearest.contact.gap = std::numeric_limits<double>::infinity();
    double tolerance_there = 0;
    for (uint32_t leg = 0; leg < leg_count(); ++leg) {
      if (!Load(leg)) continue;
      const double tolerance = std::max(Tolerance(), sweep_.precision());
      for (const solids::Subset& subset : context_.subsets) {
        if (!FindLeastGap(scene_.mover(), subset, curve_, leg, tolerance,
                          nearest, context_.budget)) {
          return;
        }
      }
      if (nearest.curve == leg) tolerance_there = tolerance;
    }
    if (nearest.solid == solids::kNoSolid) return;
    // A thin body that crosses a thin solid touches it at one t only, which the
    // search comes near to and no more.
    const double gap = std::max(nearest.contact.gap, 0.0);
    if (gap <= tolerance_there && result.has_strike()) {
      result.nearest = {0, result.where, result.normal, result.solid};
      return;
    }
    result.nearest = {static_cast<float>(gap),
                      PointOf(nearest, PositionOf(nearest).As<float>()),
                      gap > 0 ? nearest.contact.normal.As<float>() : Vec3f{},
                      scene_.LabelOf(nearest.solid)};
  }

  const Scene& scene_;
  const PathOptions& options_;
  const SweepContext& context_;
  const Path path_;
  PathSweep& sweep_;
  Curve& curve_;
  uint32_t next_leg_ = 0;
  uint32_t loaded_ = 0;
};

}  // namespace

absl::Status Validate(const PathOptions& options) {
  return solids::CheckNonNegative(options.tolerance.value_or(0), "tolerance");
}

absl::Status Validate(SpaceCurve curve) {
  if (curve.empty()) return Invalid("control_points is empty");
  if (curve.size() > kMaxDegree + 1) {
    return CheckLength("control_points", curve.size(), kMaxDegree + 1);
  }
  for (size_t i = 0; i < curve.size(); ++i) {
    if (solids::InRange(curve[i])) continue;
    return solids::CheckVector(curve[i],
                               absl::StrCat("control_points[", i, "]"));
  }
  return absl::OkStatus();
}

absl::Status Validate(Path path) {
  if (path.empty()) return Invalid("curves is empty");
  for (size_t i = 0; i < path.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(Validate(path[i]), "curves[", i, "]."));
  }
  return absl::OkStatus();
}

absl::Status Trace(const Scene& scene, const PathOptions& options,
                   absl::Span<const Path> paths, absl::Span<PathResult> results,
                   Budget& budget, ListName list) {
  const solids::Subset subsets[] = {scene.fixed(), scene.added()};
  const SweepContext context = {scene.mover(), subsets, budget};
  for (size_t first = 0; first < paths.size(); first += kPacketSize) {
    const absl::Span<const Path> packet = paths.subspan(first, kPacketSize);
    const auto sweeps = SweepsOfThisThread().first(packet.size());
    absl::InlinedVector<Tracer, kPacketSize> tracers;
    for (size_t i = 0; i < packet.size(); ++i) {
      tracers.emplace_back(scene, options, context, packet[i], sweeps[i]);
    }
    while (std::ranges::count_if(tracers, &Tracer::StartNextLeg) > 0) {
      if (!FinishCurves(context, sweeps)) return budget.status();
    }
    for (size_t i = 0; i < packet.size(); ++i) {
      tracers[i].Finish(results[first + i]);
      if (!budget.status().ok()) return list.In(first + i, budget.status());
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast::trace
