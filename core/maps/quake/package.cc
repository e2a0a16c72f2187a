#include "core/maps/quake/package.h"

#include <zip.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/quake/bsp_map.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxMapsPerArchive = 1024;
// Each map reads the archive's whole directory.
constexpr uint64_t kMaxMapsTimesEntries = uint64_t{1} << 24;
// Real maps unpack to under ten times their size. Those of one archive may come
// to the greater of these two.
constexpr uint64_t kMaxUnpackedRatio = 100;
constexpr uint64_t kFreeUnpackedBytes = uint64_t{64} << 20;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

absl::StatusOr<Archive> Open(const fs::path& path) {
  HULLCAST_RETURN_IF_ERROR(CheckIsFile(path));
  int code = 0;
  Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  absl::Status status = Invalid("cannot open it: ", zip_error_strerror(&error));
  zip_error_fini(&error);
  return status;
}

absl::StatusOr<std::string> Unpack(zip_t* archive, const std::string& entry) {
  zip_stat_t stat;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive, entry.c_str(), 0), zip_fclose);
  if (file == nullptr || zip_stat(archive, entry.c_str(), 0, &stat) != 0) {
    return Invalid("cannot unpack it: ", zip_strerror(archive));
  }
  if (stat.size > kMaxFileBytes) {
    return OverLimit("unpacks to ", stat.size,
                     " bytes; the limit for a file is ", kMaxFileBytes);
  }
  std::string bytes(stat.size, '\0');
  // The checksum is compared only by a read that finds the end.
  char beyond = 0;
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &beyond, 1) != 0) {
    return Invalid("is damaged in the archive: ",
                   zip_file_strerror(file.get()));
  }
  return bytes;
}

// Entries may share their packed bytes, so only the whole archive's size
// counts.
absl::Status CheckUnpackedSize(zip_t* archive,
                               absl::Span<const zip_int64_t> entries,
                               const fs::path& path) {
  std::error_code error;
  const uint64_t packed = fs::file_size(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
  const uint64_t limit =
      std::max(kFreeUnpackedBytes, kMaxUnpackedRatio * packed);
  uint64_t left = limit;
  for (const zip_int64_t entry : entries) {
    zip_stat_t stat;
    if (zip_stat_index(archive, entry, 0, &stat) != 0) {
      return Invalid(zip_strerror(archive));
    }
    if (stat.size > left) {
      return OverLimit("its maps unpack to more than the limit of ", limit,
                       " bytes for an archive of its size");
    }
    left -= stat.size;
  }
  return absl::OkStatus();
}

// The names of one map's entries. Either may be empty.
struct Entries {
  std::string name;
  std::string bsp;
  std::string ent;
};

// Opens the archive afresh, as one zip_t may not be shared between threads.
absl::StatusOr<Map> LoadEntries(const fs::path& path, const Entries& entries) {
  HULLCAST_ASSIGN_OR_RETURN(const Archive archive, Open(path));
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            Unpack(archive.get(), entries.bsp));
  std::string entities;
  if (!entries.ent.empty()) {
    HULLCAST_ASSIGN_OR_RETURN(entities, Unpack(archive.get(), entries.ent));
  }
  return ParseBspMap(bytes, entities);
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

}  // namespace

absl::StatusOr<std::vector<MapSource>> ListArchive(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const Archive archive, Open(path));
  std::map<std::string, Entries> by_name;
  std::vector<zip_int64_t> used;
  const zip_int64_t entry_count = zip_get_num_entries(archive.get(), 0);
  for (zip_int64_t i = 0; i < entry_count; ++i) {
    const char* stored = zip_get_name(archive.get(), i, 0);
    if (stored == nullptr) return Invalid(zip_strerror(archive.get()));
    std::string with_slashes = stored;
    std::ranges::replace(with_slashes, '\\', '/');
    const fs::path entry = with_slashes;
    if (!absl::EqualsIgnoreCase(entry.parent_path().native(), "maps")) continue;
    const std::string extension = ExtensionOf(entry);
    if (extension != ".bsp" && extension != ".ent") continue;
    used.push_back(i);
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
  HULLCAST_RETURN_IF_ERROR(CheckUnpackedSize(archive.get(), used, path));
  std::vector<MapSource> sources;
  for (const auto& [key, entries] : by_name) {
    if (entries.bsp.empty() || key.starts_with('.')) continue;
    sources.push_back({.name = entries.name,
                       .origin = absl::StrCat(path.native(), ": ", entries.bsp),
                       .in_archive = true,
                       .load = [path, entries = entries] {
                         return LoadEntries(path, entries);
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
                       .load = [file] { return LoadBspFile(file); }});
  }
  return sources;
}

absl::StatusOr<Map> LoadBspFile(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  HULLCAST_ASSIGN_OR_RETURN(
      const fs::path ent,
      FindEntry(path.parent_path(), path.filename().replace_extension(".ent")));
  if (ent.empty()) return ParseBspMap(bytes);
  const absl::StatusOr<std::string> entities = ReadFile(ent);
  if (!entities.ok()) return Prefixed(entities.status(), "its .ent file: ");
  return ParseBspMap(bytes, *entities);
}

}  // namespace hullcast::maps
