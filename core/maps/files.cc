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

absl::StatusOr<std::string> ReadFile(const fs::path& path) {
  HULLCAST_RETURN_IF_ERROR(CheckIsFile(path));
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read it");
  if (size > kMaxFileBytes) {
    return OverLimit("holds ", size, " bytes; the limit for a file is ",
                     kMaxFileBytes);
  }
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
    return absl::ErrnoToStatus(errno != 0 ? errno : EIO, "cannot read it");
  }
  return bytes;
}

absl::StatusOr<std::string> ReadTextFile(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(std::string text, ReadFile(path));
  if (absl::StartsWith(text, "\xFF\xFE") ||
      absl::StartsWith(text, "\xFE\xFF")) {
    return Invalid("is encoded as UTF-16 or UTF-32; save it as UTF-8");
  }
  if (absl::StartsWith(text, kByteOrderMark)) {
    text.erase(0, kByteOrderMark.size());
  }
  return text;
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
