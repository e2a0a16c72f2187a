// Standalone SVG pictures of a map, or of one query and its answer. Each gets
// the geometry that it shows from the server.

#ifndef HULLCAST_CLIENT_DRAW_PICTURES_H_
#define HULLCAST_CLIENT_DRAW_PICTURES_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/draw/page.h"
#include "core/geometry/point2.h"

namespace hullcast::draw {

struct Job {
  const client::Client& client;
  // The map that answered. Blank if none did.
  v1::MapInfo map{};
  Heading heading{};
  // What the view from above takes in. By default, the query or the whole map.
  std::optional<Rect> region{};
  // For the view from above. A map that IsLeftHanded() has it in any case.
  bool y_down = false;
  // For a map alone: leaves out the floors that are higher.
  double below = Rect::kInfinity;
  // For a scan: another method, to set beside the request's.
  std::optional<v1::ScanMethod> versus{};
};

absl::StatusOr<std::string> DrawMap(const Job& job);

// Each requires a request that lists exactly one query, and its response.
absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::ParabolicTraceRequest& request,
                                 const v1::ParabolicTraceResponse& response);
absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::AimArcRequest& request,
                                 const v1::AimArcResponse& response);
absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::BezierTraceRequest& request,
                                 const v1::BezierTraceResponse& response);
absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::BezierCheckRequest& request,
                                 const v1::BezierCheckResponse& response);
absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::TargetScanRequest& request,
                                 const v1::TargetScanResponse& response);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_PICTURES_H_
