#include "core/maps/files.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/base/status.h"

namespace hullcast::maps {

namespace fs = std::filesystem;

absl::Status CheckIsFile(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
  if (fs::is_regular_file(status)) return absl::OkStatus();
  return Invalid(
      "is ", fs::is_directory(status) ? "a folder" : "a pipe, socket or device",
      ", not a file");
}

absl::StatusOr<size_t> SizeOfFile(const fs::path& path, size_t limit) {
  HULLCAST_RETURN_IF_ERROR(CheckIsFile(path));
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
  if (size > limit) {
    return OverLimit("holds ", size, " bytes; the limit for a file is ", limit);
  }
  return size;
}

absl::Status ReadExactly(std::istream& file, void* bytes, size_t size) {
  if (file.read(static_cast<char*>(bytes),
                static_cast<std::streamsize>(size))) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno != 0 ? errno : EIO, "cannot read it");
}

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t limit) {
  HULLCAST_ASSIGN_OR_RETURN(const size_t size, SizeOfFile(path, limit));
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  HULLCAST_RETURN_IF_ERROR(ReadExactly(file, bytes.data(), size));
  return bytes;
}

absl::StatusOr<std::string> ReadTextFile(const fs::path& path, size_t limit) {
  HULLCAST_ASSIGN_OR_RETURN(std::string text, ReadFile(path, limit));
  if (absl::StartsWith(text, "\xFF\xFE") ||
      absl::StartsWith(text, "\xFE\xFF")) {
    return Invalid("is encoded as UTF-16 or UTF-32; save it as UTF-8");
  }
  if (absl::StartsWith(text, kByteOrderMark)) {
    text.erase(0, kByteOrderMark.size());
  }
  return text;
}

absl::StatusOr<fs::path> FindBeside(const fs::path& file,
                                    const fs::path& name) {
  std::error_code error;
  const fs::path folder = fs::canonical(file, error).parent_path();
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
  const auto is_within = [&](const fs::path& path) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end())
               .first == folder.end();
  };
  // The name is checked first, so that no error tells what exists elsewhere.
  if (is_within((folder / name).lexically_normal())) {
    fs::path found = fs::canonical(folder / name, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
    if (is_within(found)) return found;
  }
  return Invalid("is outside the folder of the file that names it");
}

std::string WithLfLineEnds(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<std::vector<fs::path>> ListFolder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list it");
  std::ranges::sort(entries, {}, [](const fs::path& entry) {
    return std::pair(absl::AsciiStrToLower(entry.native()), entry.native());
  });
  return entries;
}

std::string ExtensionOf(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().native());
}

}  // namespace hullcast::maps
