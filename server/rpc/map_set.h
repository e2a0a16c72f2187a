#ifndef HULLCAST_SERVER_RPC_MAP_SET_H_
#define HULLCAST_SERVER_RPC_MAP_SET_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/map.h"

namespace hullcast::server {

struct NamedMap : maps::Map {
  std::string name;
  // As in maps::MapSource.
  std::string origin{};
  std::filesystem::path path{};
};

// A map or a file that did not load. Its name and cause are printable text.
struct LoadFailure {
  std::string name;
  // Names the file.
  std::string cause;
  // It is a file that could not be listed, which may hold maps of any name.
  bool unlisted = false;
  // The maps that go on being served from an earlier load in its place.
  std::vector<std::string> kept{};
};

// The maps on offer at one moment. Immutable: a reload makes another, and each
// request keeps the set that it arrived to.
class MapSet {
 public:
  // Requires names that differ in more than case.
  explicit MapSet(std::vector<NamedMap> maps,
                  std::vector<LoadFailure> failures = {});

  // The map that a request's `map` field means, or an error about that field.
  // For a map that did not load, that is FAILED_PRECONDITION with the cause.
  absl::StatusOr<const NamedMap*> Find(absl::string_view name) const;

  // Sorted by name, without case.
  const std::vector<NamedMap>& maps() const { return maps_; }
  const std::vector<LoadFailure>& failures() const { return failures_; }

 private:
  absl::StatusOr<const NamedMap*> FindOnlyMap() const;
  absl::Status WhyMissing(absl::string_view name) const;
  std::string SomeNames() const;

  std::vector<NamedMap> maps_;
  std::vector<LoadFailure> failures_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_MAP_SET_H_
