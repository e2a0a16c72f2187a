#ifndef HULLCAST_CORE_MAPS_FILES_H_
#define HULLCAST_CORE_MAPS_FILES_H_

#include <cstddef>
#include <filesystem>
#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast::maps {

// The most that one file or archive entry may hold.
inline constexpr size_t kMaxFileBytes = size_t{1} << 29;

inline constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Refuses all but a regular file, since reading a pipe might never end.
absl::Status CheckIsFile(const std::filesystem::path& path);

// Of a regular file of at most `limit` bytes.
absl::StatusOr<size_t> SizeOfFile(const std::filesystem::path& path,
                                  size_t limit);

absl::Status ReadExactly(std::istream& file, void* bytes, size_t size);

// The whole of a regular file. Errors give the cause and leave out the path.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t limit = kMaxFileBytes);

// The same, less a leading UTF-8 byte order mark.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path,
                                         size_t limit = kMaxFileBytes);

// The file that `name` means within `file`. With all symbolic links followed,
// it must be in the folder of `file`, or below that.
absl::StatusOr<std::filesystem::path> FindBeside(
    const std::filesystem::path& file, const std::filesystem::path& name);

// `text` with each CR LF, and each lone CR, as LF.
std::string WithLfLineEnds(absl::string_view text);

// A folder's entries, sorted by name in lower case.
absl::StatusOr<std::vector<std::filesystem::path>> ListFolder(
    const std::filesystem::path& folder);

// In lower case, with its dot.
std::string ExtensionOf(const std::filesystem::path& path);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_FILES_H_
