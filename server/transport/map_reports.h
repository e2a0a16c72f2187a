// What the server tells its operator about the loading of maps.

#ifndef HULLCAST_SERVER_TRANSPORT_MAP_REPORTS_H_
#define HULLCAST_SERVER_TRANSPORT_MAP_REPORTS_H_

#include <memory>
#include <ostream>

#include "absl/status/statusor.h"
#include "core/engine/engine.h"

namespace hullcast::server {

// Engine::Open() or Reload(), with a line in the log for each event.
absl::StatusOr<std::shared_ptr<const Engine>> LoadAndLogMaps(
    const LoadOptions& options, const Engine* previous = nullptr);

// `--check`: writes a line to `out` for each bad map, and fails if there is
// one.
absl::Status CheckAndListMaps(const LoadOptions& options, std::ostream& out);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_MAP_REPORTS_H_
