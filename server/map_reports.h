// What the server tells its operator about the loading of maps.

#ifndef HULLCAST_SERVER_MAP_REPORTS_H_
#define HULLCAST_SERVER_MAP_REPORTS_H_

#include <memory>
#include <ostream>

#include "absl/status/statusor.h"
#include "server/map_loader.h"

namespace hullcast::server {

// LoadMaps, with a line in the log for each event.
absl::StatusOr<std::shared_ptr<const MapSet>> LoadAndLogMaps(
    const LoadOptions& options, const MapSet* previous = nullptr);

// `--check`: writes a line to `out` for each bad map, and fails if there is
// one.
absl::Status CheckAndListMaps(const LoadOptions& options, std::ostream& out);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_MAP_REPORTS_H_
