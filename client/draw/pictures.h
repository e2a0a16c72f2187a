// Standalone SVG pictures of a map, or of one query and its answer. Each gets
// the geometry that it shows from the server.

#ifndef HULLCAST_CLIENT_DRAW_PICTURES_H_
#define HULLCAST_CLIENT_DRAW_PICTURES_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/draw/page.h"
#include "core/base/status.h"
#include "core/geometry/point2.h"

namespace hullcast::draw {

// Fails unless `hash` is the map's, so that no picture mixes two versions.
absl::Status CheckUnchanged(const v1::MapInfo& map, uint64_t hash);

struct Job {
  // Asks the server, and checks that the same version of `map` answered.
  template <typename Request>
  absl::StatusOr<client::ResponseOf<Request>> Ask(
      const Request& request) const {
    HULLCAST_ASSIGN_OR_RETURN(auto response, client.Call(request));
    HULLCAST_RETURN_IF_ERROR(CheckUnchanged(map, response.map_hash()));
    return response;
  }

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

// Each leaves `request` listing only its query number `index`, whether that was
// listed, packed or part of a survey, and gives how many it had. If it had too
// few, it is left with none.
absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::ParabolicTraceRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::AimArcRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::BezierCheckRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::BezierTraceRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::TargetScanRequest& request);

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
