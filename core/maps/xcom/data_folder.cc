#include "core/maps/xcom/data_folder.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/zip_archive.h"

namespace hullcast::maps::xcom {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<DataFile>;

// Marks the top of a mod.
constexpr absl::string_view kMetadata = "metadata.yml";

bool IsMetadata(const fs::path& name) {
  return absl::EqualsIgnoreCase(name.filename().native(), kMetadata);
}

bool IsWanted(const fs::path& name) {
  const std::string extension = ExtensionOf(name);
  return extension == ".rul" || extension == ".mcd" || extension == ".map" ||
         extension == ".dat" || IsMetadata(name);
}

// Git, editors and macOS leave hidden files that have a ruleset's extension.
bool IsHidden(absl::string_view name) {
  return absl::StartsWith(name, ".") || absl::StrContains(name, "/.");
}

// `name` ends in a slash.
bool IsStandardFolder(absl::string_view name) {
  const std::string upper = absl::AsciiStrToUpper(name);
  return upper == "RULESET/" || upper == "GEODATA/" || upper == "TERRAIN/" ||
         upper == "MAPS/";
}

absl::StatusOr<Files> ListOnDisk(const fs::path& top, Depth depth) {
  Files files;
  // Each with its name from `top`.
  std::vector<std::pair<fs::path, std::string>> folders{{top, ""}};
  // Links may lead in a circle.
  std::set<fs::path> visited;
  size_t entry_count = 0;
  for (size_t i = 0; i < folders.size(); ++i) {
    const auto [folder, prefix] = folders[i];
    std::error_code ignored;
    const bool is_new = visited.insert(fs::canonical(folder, ignored)).second;
    if (i > 0 && !IsStandardFolder(prefix) &&
        (!is_new || depth == Depth::kTop)) {
      continue;
    }
    const auto entries = ListFolder(folder);
    if (!entries.ok()) return Prefixed(entries.status(), folder.native(), ": ");
    entry_count += entries->size();
    if (depth == Depth::kAny && entry_count > kMaxFolderEntries) {
      return OverLimit(top.native(), ": holds more than the limit of ",
                       kMaxFolderEntries, " files and folders");
    }
    for (const fs::path& entry : *entries) {
      const std::string name = prefix + entry.filename().native();
      if (IsHidden(name)) continue;
      if (fs::is_directory(entry, ignored)) {
        folders.emplace_back(entry, name + "/");
      } else if (IsWanted(name)) {
        files.push_back({name, entry, [entry] { return ReadFile(entry); }});
      }
    }
  }
  return files;
}

// `prefix` is empty, or a folder's name and a slash.
absl::StatusOr<Files> ListInArchive(const fs::path& path,
                                    absl::string_view prefix) {
  HULLCAST_ASSIGN_OR_RETURN(const auto archive, ZipArchive::Open(path));
  HULLCAST_ASSIGN_OR_RETURN(auto entries, archive.List());
  std::erase_if(entries, [&](const ZipArchive::Entry& entry) {
    return !absl::StartsWithIgnoreCase(entry.name, prefix) ||
           IsHidden(entry.name) || !IsWanted(entry.name);
  });
  if (entries.empty() && !prefix.empty()) {
    return Invalid("has no rulesets or terrain in \"", prefix, "\"");
  }
  HULLCAST_RETURN_IF_ERROR(archive.CheckUnpackedSize(entries, "files"));
  Files files;
  for (const ZipArchive::Entry& entry : entries) {
    if (entry.name.size() > kMaxPathBytes) {
      return OverLimit("has a name over the limit of ", kMaxPathBytes,
                       " bytes");
    }
    files.push_back({entry.name.substr(prefix.size()),
                     absl::StrCat(path.native(), "/", entry.name),
                     [archive, entry] { return archive.Unpack(entry); }});
  }
  return files;
}

// Takes off the first folder of every name, for as long as they all share one.
void Unwrap(Files& files) {
  while (!files.empty()) {
    const std::string& first = files.front().name;
    const std::string wrapper = first.substr(0, first.find('/') + 1);
    if (wrapper.empty() || IsStandardFolder(wrapper) ||
        !std::ranges::all_of(files, [&](const DataFile& file) {
          return file.name.starts_with(wrapper);
        })) {
      return;
    }
    for (DataFile& file : files) file.name.erase(0, wrapper.size());
  }
}

// A mod owns all that is under it. Any other folder, such as the game's, may
// hold mods that are switched off.
absl::Status LeaveOutOtherMods(Files& files) {
  std::set<fs::path> mods;
  for (const DataFile& file : files) {
    const fs::path folder = fs::path(file.name).parent_path();
    if (IsMetadata(file.name) && !IsStandardFolder(folder.native() + "/")) {
      mods.insert(folder);
    }
  }
  if (mods.empty() || mods.contains("")) return absl::OkStatus();
  std::erase_if(files, [&](const DataFile& file) {
    fs::path folder = file.name;
    while (folder.has_relative_path() && !mods.contains(folder)) {
      folder = folder.parent_path();
    }
    return folder.has_relative_path();
  });
  if (!files.empty()) return absl::OkStatus();
  return Invalid("holds ", mods.size(), " mods; in data, give the path of ",
                 "each that was played with, such as that of \"",
                 mods.begin()->native(), "\"");
}

}  // namespace

absl::StatusOr<Files> ListDataFolder(const fs::path& path, Depth depth) {
  // The nearest part of the path that exists may be an archive.
  fs::path outer = path;
  std::string inner;
  std::error_code ignored;
  while (outer.has_relative_path() && !fs::exists(outer, ignored)) {
    if (outer.has_filename()) inner.insert(0, outer.filename().native() + "/");
    outer = outer.parent_path();
  }
  const std::string where = outer.native() + ": ";
  const bool zipped = fs::is_regular_file(outer, ignored);
  absl::StatusOr<Files> files =
      zipped ? ListInArchive(outer, inner) : ListOnDisk(path, depth);
  if (!files.ok()) return Prefixed(files.status(), zipped ? where : "");
  if (zipped || depth == Depth::kAny) {
    Unwrap(*files);
    HULLCAST_RETURN_IF_ERROR(Prefixed(LeaveOutOtherMods(*files), where));
  }
  return files;
}

}  // namespace hullcast::maps::xcom
