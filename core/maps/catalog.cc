#include "core/maps/catalog.h"

#include <algorithm>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/map_file.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/planar/formats.h"
#include "core/maps/quake/formats.h"
#include "core/maps/quake/package_order.h"
#include "core/maps/xcom/formats.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using Sources = std::vector<MapSource>;

absl::StatusOr<Map> LoadMapFile(const fs::path& path,
                                const ReadOptions& options);

std::vector<Format> AllFormats() {
  std::vector<Format> formats = {{kMapFileExtension, ListOne<LoadMapFile>}};
  for (const auto& family :
       {QuakeFormats(), mesh::MeshFormats(), PlanarFormats(), XcomFormats()}) {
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

bool IsMapFile(const fs::path& path) {
  return ExtensionOf(path) == kMapFileExtension;
}

// Of the maps in a map file's source: the only one, or that of the file's name.
bool IsChosen(const MapSource& source, size_t source_count,
              const fs::path& map_file) {
  return source_count == 1 ||
         absl::EqualsIgnoreCase(source.name, map_file.stem().native());
}

absl::StatusOr<Map> LoadMapFile(const fs::path& path,
                                const ReadOptions& options) {
  ReadOptions own = options;
  HULLCAST_ASSIGN_OR_RETURN(own.settings, ReadMapFileSettings(path));
  HULLCAST_ASSIGN_OR_RETURN(const fs::path file, ReadMapFileSource(path));
  if (IsMapFile(file)) return Invalid("its source is another map file");
  const absl::StatusOr<Sources> sources = ListByExtension(file);
  if (!sources.ok()) return Prefixed(sources.status(), file.native(), ": ");
  for (const MapSource& source : *sources) {
    if (IsChosen(source, sources->size(), path)) return Load(source, own);
  }
  return Invalid(file.native(), ": holds ", sources->size(),
                 " maps, and none is named \"", path.stem().native(), "\"");
}

// The same for every way to spell the folder. The file itself may be a link.
fs::path PlaceOf(const fs::path& file) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(file, ignored).parent_path(),
                              ignored) /
         file.filename();
}

class CatalogBuilder {
 public:
  void AddPath(fs::path path) {
    if (!path.has_filename()) path = path.parent_path();
    const absl::Status status = TryAddPath(path);
    if (!status.ok()) AddUnlisted(path, status, /*named_outright=*/true);
  }

  Catalog Build() && {
    for (Sources& rivals : by_name_) {
      std::erase_if(rivals, [&](const MapSource& source) {
        if (!IsHidden(source)) return false;
        catalog_.hidden.push_back(source.path);
        return true;
      });
      if (rivals.empty()) continue;
      const MapSource& winner = Winner(rivals);
      if (absl::Status cause = CheckWinner(winner, rivals); !cause.ok()) {
        catalog_.bad.push_back(
            {winner.name, winner.path, std::move(cause),
             std::ranges::any_of(rivals, &MapSource::named_outright)});
        continue;
      }
      for (const MapSource& rival : rivals) {
        if (&rival == &winner) continue;
        catalog_.replacements.push_back(
            {winner.name, winner.origin, rival.origin});
      }
      catalog_.sources.push_back(winner);
    }
    return std::move(catalog_);
  }

 private:
  absl::Status TryAddPath(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
    const size_t before = found_count_;
    absl::Status added = AddFile(path, /*named_outright=*/true);
    if (IsNotAMap(added) && fs::is_directory(status)) added = AddFolder(path);
    if (added.ok() && found_count_ == before) return Invalid("holds no map");
    return added;
  }

  absl::Status AddFolder(const fs::path& folder) {
    HULLCAST_ASSIGN_OR_RETURN(auto entries, ListFolder(folder));
    quake::SortInLoadOrder(entries);
    for (const fs::path& entry : entries) {
      // Editors and macOS leave hidden files that have a map's extension.
      if (entry.filename().native().starts_with('.')) continue;
      const absl::Status status = AddFile(entry, /*named_outright=*/false);
      if (!status.ok() && !IsNotAMap(status)) {
        AddUnlisted(entry, status, /*named_outright=*/false);
      }
    }
    return absl::OkStatus();
  }

  absl::Status AddFile(const fs::path& path, bool named_outright) {
    HULLCAST_ASSIGN_OR_RETURN(Sources sources, ListByExtension(path));
    if (IsMapFile(path)) {
      // If it has no source that can be read, loading it will say so.
      const absl::StatusOr<fs::path> source = ReadMapFileSource(path);
      map_files_.push_back(
          {PlaceOf(path), source.ok() ? PlaceOf(*source) : fs::path()});
    }
    map_counts_[path.native()] = sources.size();
    for (MapSource& source : sources) {
      source.path = path;
      source.named_outright = named_outright;
      const auto [entry, is_new] = index_by_name_.emplace(
          absl::AsciiStrToLower(source.name), by_name_.size());
      if (is_new) by_name_.emplace_back();
      by_name_[entry->second].push_back(std::move(source));
      ++found_count_;
    }
    return absl::OkStatus();
  }

  void AddUnlisted(const fs::path& path, const absl::Status& status,
                   bool named_outright) {
    catalog_.bad.push_back({.name = path.stem(),
                            .path = path,
                            .cause = Prefixed(status, path.native(), ": "),
                            .named_outright = named_outright,
                            .unlisted = true});
    ++found_count_;
  }

  bool IsHidden(const MapSource& source) const {
    if (map_files_.empty() || IsMapFile(source.path)) return false;
    const fs::path place = PlaceOf(source.path);
    const size_t count = map_counts_.at(source.path.native());
    return std::ranges::any_of(map_files_, [&](const MapFile& file) {
      if (absl::EqualsIgnoreCase(source.name, file.place.stem().native())) {
        return place == file.source ||
               place.parent_path() == file.place.parent_path();
      }
      return place == file.source && !source.named_outright &&
             IsChosen(source, count, file.place);
    });
  }

  // The last that no higher version of its own package supersedes.
  static const MapSource& Winner(const Sources& rivals) {
    return *std::find_if(
        rivals.rbegin(), rivals.rend(), [&](const MapSource& source) {
          return std::ranges::none_of(rivals, [&](const MapSource& rival) {
            return quake::IsNewerVersion(rival.path, source.path);
          });
        });
  }

  absl::Status CheckWinner(const MapSource& winner,
                           const Sources& rivals) const {
    for (const MapSource& rival : rivals) {
      if (&rival != &winner && !(rival.in_archive && winner.in_archive)) {
        return Invalid("two maps are named \"", winner.name,
                       "\": ", rival.origin, " and ", winner.origin,
                       ". A .hullcast map file can give one another name");
      }
    }
    for (const BadMap& bad : catalog_.bad) {
      if (bad.unlisted && quake::IsNewerVersion(bad.path, winner.path)) {
        return Prefixed(bad.cause, winner.origin, ": is superseded by ");
      }
    }
    return absl::OkStatus();
  }

  struct MapFile {
    fs::path place;
    fs::path source;
  };

  Catalog catalog_;
  std::vector<MapFile> map_files_;
  // How many maps each file holds.
  absl::flat_hash_map<std::string, size_t> map_counts_;
  // The sources that share each name, in the order found.
  std::vector<Sources> by_name_;
  absl::flat_hash_map<std::string, size_t> index_by_name_;
  size_t found_count_ = 0;  // Of maps and of files that cannot be listed.
};

}  // namespace

Catalog MakeCatalog(absl::Span<const fs::path> paths) {
  CatalogBuilder builder;
  for (const fs::path& path : paths) builder.AddPath(path);
  return std::move(builder).Build();
}

Sources BuiltInMaps() {
  const auto built_in = [](const char* name, absl::StatusOr<Map> (*make)()) {
    return MapSource{.name = name,
                     .origin = "built in",
                     .load = [make](const ReadOptions&) { return make(); }};
  };
  return {built_in("arena", MakeArena), built_in("warehouse", MakeWarehouse),
          built_in("village", MakeVillage)};
}

absl::StatusOr<Map> Load(const MapSource& source, const ReadOptions& options) {
  absl::StatusOr<Map> map =
      UnlessOutOfMemory([&] { return source.load(options); });
  if (!map.ok()) return Prefixed(map.status(), source.origin, ": ");
  return map;
}

}  // namespace hullcast::maps
