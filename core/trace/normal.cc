#include "core/trace/normal.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "core/geometry/tolerances.h"

namespace hullcast::trace {
namespace {

// A box that strikes an inner edge is within this many skins of the surface.
constexpr double kSkinsToFace = 4;

// A box at the moment of its strike.
struct Contact {
  // The face of a facet that the box is just outside of, and moving into.
  std::optional<solids::Plane> FaceAhead(const solids::SolidSet& set,
                                         uint32_t facet) const {
    const bool is_triangle = set.is_triangle(facet);
    if (is_triangle && !MayFace(set.triangle(facet))) return std::nullopt;
    for (const solids::Plane& face :
         is_triangle ? solids::FacesOf(set.triangle(facet))
                     : std::array{set.plane(facet, solids::kFrontPlane),
                                  set.plane(facet, solids::kBackPlane)}) {
      const double gap = solids::GapTo(face, box, position);
      if (gap > 0 && gap <= reach && IsApproaching(face.normal.As<double>())) {
        return face;
      }
      if (!is_triangle && set.label(facet).kind == solids::SolidKind::kPatch) {
        break;
      }
    }
    return std::nullopt;
  }

  // A cheap bound on FaceAhead(), which spares deriving most triangles' faces.
  bool MayFace(const solids::Triangle& triangle) const {
    const Vec3d corner = triangle[0].As<double>();
    const Vec3d normal = Cross(triangle[1].As<double>() - corner,
                               triangle[2].As<double>() - corner);
    const Vec3d size = {std::abs(normal.x), std::abs(normal.y),
                        std::abs(normal.z)};
    const double gap = std::abs(Dot(normal, position + Centre(box) - corner)) -
                       Dot(size, box.maxs.As<double>() - Centre(box));
    const double rounding =
        double{kFloatTestError} * (MaxNorm(solids::BoundsOf(triangle)) +
                                   MaxNorm(position) + MaxNorm(box));
    return std::abs(gap) <= (reach + rounding) * (size.x + size.y + size.z);
  }

  bool IsApproaching(Vec3d normal) const {
    const double speed = Dot(normal, velocity);
    return speed < 0 || (speed == 0 && Dot(normal, acceleration) < 0);
  }

  // Whether the box is deep inside all of a solid's planes but one. No other
  // plane can then lie between the two.
  bool IsSquarelyOn(const solids::SolidSet& set, uint32_t solid,
                    uint32_t plane) const {
    for (uint32_t i = 0; i < set.plane_count(solid); ++i) {
      if (i != plane &&
          solids::GapTo(set.plane(solid, i), box, position) > -reach) {
        return false;
      }
    }
    return true;
  }

  Box3f box;
  Vec3d position;
  Vec3d velocity;
  Vec3d acceleration;
  double reach;
};

}  // namespace

Vec3f NormalAtEdge(const Scene& scene, const Mover& mover,
                   const ArcPacket& packet, size_t i, Vec3f bevel) {
  const Arc& arc = packet.arcs[i];
  const Contact contact = {
      mover.box, PositionAt(arc, mover.acceleration, packet.time[i]),
      VelocityAt(arc, mover.acceleration, packet.time[i]),
      mover.acceleration.As<double>(), kSkinsToFace * packet.skin[i]};
  const auto [set, struck] = scene.Locate(packet.struck[i]);
  if (const auto own = contact.FaceAhead(set, struck)) return own->normal;
  if (const ArcPacket::FaceStrike& face = packet.first_face[i];
      face.time == packet.time[i] && bevel == face.normal()) {
    return bevel;
  }
  // This shortcut would cost a triangle more than it saves.
  if (!set.is_triangle(struck) &&
      contact.IsSquarelyOn(set, struck, packet.plane[i])) {
    return bevel;
  }

  const auto slack = static_cast<float>(2 * contact.reach);
  const Vec3f at = contact.position.As<float>();
  const Box3f near = {at + mover.box.mins - Vec3f{slack, slack, slack},
                      at + mover.box.maxs + Vec3f{slack, slack, slack}};
  const solids::Subset targets =
      &set == &scene.fixed().set ? scene.fixed() : scene.added();
  const solids::Polygon corners = set.FacetCorners(struck);
  // Covers the rounding of the planes that those corners come from.
  const double rounding = double{kFloatTestError} * MaxNorm(set.bounds(struck));
  Vec3f normal = bevel;
  std::tuple nearest = {contact.reach, solids::kNoSolid};
  set.ForEachNear(near, targets.mask, [&](uint32_t other) {
    const solids::Label& label = targets.set.label(other);
    if (!IsFacet(label.kind) || IsLeftOut(label, mover, targets, arc)) return;
    const std::optional<solids::Plane> face =
        contact.FaceAhead(targets.set, other);
    if (!face) return;
    const std::tuple rank = {solids::GapTo(*face, mover.box, contact.position),
                             other};
    if (rank < nearest && std::ranges::all_of(
                              corners,
                              [&](Vec3d corner) {
                                return solids::GapTo(*face, {}, corner) <=
                                       rounding;
                              })) {
      nearest = rank;
      normal = face->normal;
    }
  });
  return normal;
}

}  // namespace hullcast::trace
