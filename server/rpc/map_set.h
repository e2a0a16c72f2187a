#ifndef HULLCAST_SERVER_RPC_MAP_SET_H_
#define HULLCAST_SERVER_RPC_MAP_SET_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/map.h"

namespace hullcast::server {

struct NamedMap : maps::Map {
  std::string name;
  std::string origin{};
};

// The maps on offer at one moment. Immutable: a reload makes another, and each
// request keeps the set that it arrived to.
class MapSet {
 public:
  // Requires names that differ in more than case.
  explicit MapSet(std::vector<NamedMap> maps);

  // The map that a request's `map` field means, or an error about that field.
  absl::StatusOr<const NamedMap*> Find(absl::string_view name) const;

  // Sorted by name, without case.
  const std::vector<NamedMap>& maps() const { return maps_; }

 private:
  std::string SomeNames() const;

  std::vector<NamedMap> maps_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_MAP_SET_H_
