// What a family of file formats tells the catalog.

#ifndef HULLCAST_CORE_MAPS_FORMAT_H_
#define HULLCAST_CORE_MAPS_FORMAT_H_

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/map.h"
#include "core/maps/settings.h"

namespace hullcast::maps {

// A map that has been found and not yet read.
struct MapSource {
  std::string name;
  // Where it is, for messages: a path, and the entry if that is an archive.
  std::string origin;
  // A later archive may replace a map of an earlier one.
  bool in_archive = false;
  // May run on any thread. Its errors give the cause; callers add `origin`.
  std::function<absl::StatusOr<Map>(const ReadOptions&)> load;
  // The catalog fills in these two: the file or package that it listed, and
  // whether the caller named that, rather than the folder that holds it.
  std::filesystem::path path{};
  bool named_outright = false;
};

struct Format {
  // In lower case, with its dot. A folder with this extension counts too.
  absl::string_view extension;
  // Lists the maps at a path, reading no more than it must.
  absl::StatusOr<std::vector<MapSource>> (*list)(const std::filesystem::path&);
};

// A Format::list for files that hold one map, named after the file.
template <absl::StatusOr<Map> (*Load)(const std::filesystem::path&,
                                      const ReadOptions&)>
absl::StatusOr<std::vector<MapSource>> ListOne(
    const std::filesystem::path& path) {
  return std::vector<MapSource>{{.name = path.stem().string(),
                                 .origin = path.string(),
                                 .load = [path](const ReadOptions& options) {
                                   return Load(path, options);
                                 }}};
}

// For Format::list to say that a file is something else, such as a `.yaml`
// that describes no map. In a folder such a file is passed over; named
// outright, it is an error. A damaged map is always an error.
inline absl::Status NotAMap(absl::string_view cause) {
  return absl::FailedPreconditionError(cause);
}
inline bool IsNotAMap(const absl::Status& status) {
  return absl::IsFailedPrecondition(status);
}

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_FORMAT_H_
