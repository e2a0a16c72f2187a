#include "core/maps/catalog.h"

#include <algorithm>
#include <iterator>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/planar/formats.h"
#include "core/maps/quake/formats.h"
#include "core/maps/xcom/formats.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using Sources = std::vector<MapSource>;

std::vector<Format> AllFormats() {
  std::vector<Format> formats;
  for (const auto& family : {QuakeFormats(), PlanarFormats(), XcomFormats()}) {
    formats.insert(formats.end(), family.begin(), family.end());
  }
  return formats;
}

// A map within every limit may still be too much for a small machine.
template <typename Read>
auto UnlessOutOfMemory(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    return OverLimit("needs more memory than this process may have");
  }
}

absl::StatusOr<Sources> ListByExtension(const fs::path& path) {
  std::vector<absl::string_view> known;
  for (const Format& format : AllFormats()) {
    if (format.extension == ExtensionOf(path)) {
      return UnlessOutOfMemory([&] { return format.list(path); });
    }
    known.push_back(format.extension);
  }
  return NotAMap(absl::StrCat("not a map: the extensions read are ",
                              absl::StrJoin(known, " ")));
}

absl::StatusOr<Sources> ListEntries(const fs::path& folder) {
  HULLCAST_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  Sources sources;
  for (const fs::path& entry : entries) {
    // Editors and macOS leave hidden files that have a map's extension.
    if (entry.filename().native().starts_with('.')) continue;
    absl::StatusOr<Sources> found = ListByExtension(entry);
    if (IsNotAMap(found.status())) continue;
    if (!found.ok()) {
      return Prefixed(found.status(), entry.filename().native(), ": ");
    }
    std::ranges::move(*found, std::back_inserter(sources));
  }
  return sources;
}

absl::StatusOr<Sources> ListPath(fs::path path) {
  if (!path.has_filename()) path = path.parent_path();
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
  absl::StatusOr<Sources> found = ListByExtension(path);
  if (IsNotAMap(found.status()) && fs::is_directory(status)) {
    found = ListEntries(path);
  }
  if (found.ok() && found->empty()) return Invalid("holds no map");
  return found;
}

}  // namespace

absl::StatusOr<Sources> FindMaps(absl::Span<const fs::path> paths) {
  Sources sources;
  absl::flat_hash_map<std::string, size_t> index_by_name;
  for (const fs::path& path : paths) {
    absl::StatusOr<Sources> found = ListPath(path);
    if (!found.ok()) return Prefixed(found.status(), path.native(), ": ");
    for (MapSource& source : *found) {
      const auto [entry, is_new] = index_by_name.emplace(
          absl::AsciiStrToLower(source.name), sources.size());
      if (is_new) {
        sources.push_back(std::move(source));
        continue;
      }
      MapSource& earlier = sources[entry->second];
      if (!earlier.in_archive || !source.in_archive) {
        return Invalid("two maps are named \"", source.name,
                       "\": ", earlier.origin, " and ", source.origin);
      }
      earlier = std::move(source);
    }
  }
  return sources;
}

Sources BuiltInMaps() {
  const auto built_in = [](const char* name, absl::StatusOr<Map> (*make)()) {
    return MapSource{.name = name, .origin = "built in", .load = make};
  };
  return {built_in("arena", MakeArena), built_in("warehouse", MakeWarehouse),
          built_in("village", MakeVillage)};
}

absl::StatusOr<Map> Load(const MapSource& source) {
  absl::StatusOr<Map> map = UnlessOutOfMemory(source.load);
  if (!map.ok()) return Prefixed(map.status(), source.origin, ": ");
  return map;
}

absl::StatusOr<Map> LoadMap(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const Sources sources, FindMaps({path}));
  if (sources.size() != 1) {
    return Invalid(path.native(), ": holds ", sources.size(), " maps, not one");
  }
  return Load(sources.front());
}

}  // namespace hullcast::maps
