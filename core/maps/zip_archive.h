#ifndef HULLCAST_CORE_MAPS_ZIP_ARCHIVE_H_
#define HULLCAST_CORE_MAPS_ZIP_ARCHIVE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

struct zip;

namespace hullcast::maps {

// An open ZIP file. Copies share it, and only one thread may use it at a time.
// Errors give the cause and leave out the path.
class ZipArchive {
 public:
  struct Entry {
    // With forward slashes, whichever were stored. A folder's ends in one.
    std::string name;
    // Its position in the archive's directory.
    uint64_t index = 0;
    // In bytes, unpacked.
    uint64_t size = 0;
  };

  static absl::StatusOr<ZipArchive> Open(const std::filesystem::path& path);

  absl::StatusOr<std::vector<Entry>> List() const;

  // Refuses entries that together unpack to far more than real files would.
  // `noun` says what they are, such as "maps".
  absl::Status CheckUnpackedSize(absl::Span<const Entry> entries,
                                 const char* noun) const;

  // Fails if the archive no longer has this entry at this position.
  absl::StatusOr<std::string> Unpack(const Entry& entry) const;

 private:
  ZipArchive() = default;

  absl::StatusOr<Entry> EntryAt(uint64_t index) const;

  std::shared_ptr<zip> archive_;
  uint64_t packed_size_ = 0;
};

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_ZIP_ARCHIVE_H_
