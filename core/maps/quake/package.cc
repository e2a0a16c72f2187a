// Quake's packages: ZIP archives, and the same trees unpacked. A package's maps
// are its files `maps/NAME.bsp`, in any letter case. A `NAME.ent` beside a
// `.bsp`, packaged or not, replaces its entities.

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/quake/bsp_map.h"
#include "core/maps/quake/formats.h"
#include "core/maps/zip_archive.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxMapsPerArchive = 1024;
// Each map reads the archive's whole directory.
constexpr uint64_t kMaxMapsTimesEntries = uint64_t{1} << 24;

// One map's entries. The name of one that is missing is empty.
struct Entries {
  std::string name;
  ZipArchive::Entry bsp;
  ZipArchive::Entry ent;
};

// Opens the archive afresh, as it may not be shared between threads.
absl::StatusOr<Map> LoadEntries(const fs::path& path, const Entries& entries,
                                const ReadOptions& options) {
  HULLCAST_ASSIGN_OR_RETURN(const auto archive, ZipArchive::Open(path));
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            archive.Unpack(entries.bsp));
  std::string entities;
  if (!entries.ent.name.empty()) {
    HULLCAST_ASSIGN_OR_RETURN(entities, archive.Unpack(entries.ent));
  }
  return ParseBspMap(bytes, entities, options.settings);
}

// The entry of `folder` with this name in any letter case, or an empty path.
absl::StatusOr<fs::path> FindEntry(const fs::path& folder,
                                   const fs::path& name) {
  HULLCAST_ASSIGN_OR_RETURN(const auto entries,
                            ListFolder(folder.empty() ? "." : folder));
  const auto found = std::ranges::find_if(entries, [&](const fs::path& entry) {
    return absl::EqualsIgnoreCase(entry.filename().native(), name.native());
  });
  return found == entries.end() ? fs::path() : *found;
}

absl::StatusOr<Map> LoadBspFile(const fs::path& path,
                                const ReadOptions& options) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  HULLCAST_ASSIGN_OR_RETURN(
      const fs::path ent,
      FindEntry(path.parent_path(), path.filename().replace_extension(".ent")));
  if (ent.empty()) return ParseBspMap(bytes, "", options.settings);
  const absl::StatusOr<std::string> entities = ReadFile(ent);
  if (!entities.ok()) return Prefixed(entities.status(), "its .ent file: ");
  return ParseBspMap(bytes, *entities, options.settings);
}

absl::StatusOr<std::vector<MapSource>> ListArchive(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const auto archive, ZipArchive::Open(path));
  HULLCAST_ASSIGN_OR_RETURN(const auto listed, archive.List());
  std::map<std::string, Entries> by_name;
  std::vector<ZipArchive::Entry> used;
  const size_t entry_count = listed.size();
  for (const ZipArchive::Entry& stored : listed) {
    const fs::path entry = stored.name;
    if (!absl::EqualsIgnoreCase(entry.parent_path().native(), "maps")) continue;
    const std::string extension = ExtensionOf(entry);
    if (extension != ".bsp" && extension != ".ent") continue;
    used.push_back(stored);
    Entries& entries = by_name[absl::AsciiStrToLower(entry.stem().native())];
    if (extension == ".ent") {
      entries.ent = stored;
    } else {
      entries.bsp = stored;
      entries.name = entry.stem();
    }
  }
  if (by_name.size() > kMaxMapsPerArchive) {
    return OverLimit("holds ", by_name.size(),
                     " maps; the limit for an archive is ", kMaxMapsPerArchive);
  }
  if (by_name.size() * entry_count > kMaxMapsTimesEntries) {
    return OverLimit("holds ", by_name.size(), " maps among ", entry_count,
                     " entries; the limit for their product is ",
                     kMaxMapsTimesEntries);
  }
  HULLCAST_RETURN_IF_ERROR(archive.CheckUnpackedSize(used, "maps"));
  std::vector<MapSource> sources;
  for (const auto& [key, entries] : by_name) {
    if (entries.bsp.name.empty() || key.starts_with('.')) continue;
    sources.push_back(
        {.name = entries.name,
         .origin = absl::StrCat(path.native(), ": ", entries.bsp.name),
         .in_archive = true,
         .load = [path, entries = entries](const ReadOptions& options) {
           return LoadEntries(path, entries, options);
         }});
  }
  return sources;
}

absl::StatusOr<std::vector<MapSource>> ListUnpacked(const fs::path& path) {
  std::vector<MapSource> sources;
  HULLCAST_ASSIGN_OR_RETURN(const fs::path folder, FindEntry(path, "maps"));
  if (folder.empty()) return sources;
  HULLCAST_ASSIGN_OR_RETURN(const auto files, ListFolder(folder));
  for (const fs::path& file : files) {
    if (ExtensionOf(file) != ".bsp" || file.stem().native().starts_with('.')) {
      continue;
    }
    sources.push_back({.name = file.stem(),
                       .origin = file,
                       .in_archive = true,
                       .load = [file](const ReadOptions& options) {
                         return LoadBspFile(file, options);
                       }});
  }
  return sources;
}

}  // namespace

std::vector<Format> QuakeFormats() {
  return {{".bsp", ListOne<LoadBspFile>},
          {".pk3", ListArchive},
          {".dpk", ListArchive},
          {".pk3dir", ListUnpacked},
          {".dpkdir", ListUnpacked}};
}

}  // namespace hullcast::maps
