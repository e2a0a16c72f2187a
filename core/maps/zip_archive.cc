#include "core/maps/zip_archive.h"

#include <zip.h>

#include <algorithm>

#include "core/base/status.h"
#include "core/maps/files.h"

namespace hullcast::maps {

absl::StatusOr<ZipArchive> ZipArchive::Open(const std::filesystem::path& path) {
  ZipArchive archive;
  HULLCAST_ASSIGN_OR_RETURN(archive.packed_size_, SizeOfFile(path, SIZE_MAX));
  int code = 0;
  if (zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, &code)) {
    archive.archive_.reset(opened, zip_discard);
    return archive;
  }
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  absl::Status status = Invalid("cannot open it: ", zip_error_strerror(&error));
  zip_error_fini(&error);
  return status;
}

absl::StatusOr<ZipArchive::Entry> ZipArchive::EntryAt(uint64_t index) const {
  zip_stat_t stat;
  if (zip_stat_index(archive_.get(), index, 0, &stat) != 0) {
    return Invalid(zip_strerror(archive_.get()));
  }
  Entry entry{stat.name, index, stat.size};
  std::ranges::replace(entry.name, '\\', '/');
  return entry;
}

absl::StatusOr<std::vector<ZipArchive::Entry>> ZipArchive::List() const {
  std::vector<Entry> entries(zip_get_num_entries(archive_.get(), 0));
  for (size_t i = 0; i < entries.size(); ++i) {
    HULLCAST_ASSIGN_OR_RETURN(entries[i], EntryAt(i));
  }
  return entries;
}

absl::Status ZipArchive::CheckUnpackedSize(absl::Span<const Entry> entries,
                                           const char* noun) const {
  // Real maps unpack to under ten times their size. Entries may share their
  // packed bytes, so only the whole archive's size counts.
  constexpr uint64_t kMaxRatio = 100;
  constexpr uint64_t kFreeBytes = uint64_t{64} << 20;
  const uint64_t limit = std::max(kFreeBytes, kMaxRatio * packed_size_);
  uint64_t left = limit;
  for (const Entry& entry : entries) {
    if (entry.size > left) {
      return OverLimit("its ", noun, " unpack to more than the limit of ",
                       limit, " bytes for an archive of its size");
    }
    left -= entry.size;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ZipArchive::Unpack(const Entry& entry) const {
  HULLCAST_ASSIGN_OR_RETURN(const Entry stored, EntryAt(entry.index));
  if (stored.name != entry.name) {
    return Invalid("the archive changed while it was being read");
  }
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
  if (file == nullptr) {
    return Invalid("cannot unpack it: ", zip_strerror(archive_.get()));
  }
  if (stored.size > kMaxFileBytes) {
    return OverLimit("unpacks to ", stored.size,
                     " bytes; the limit for a file is ", kMaxFileBytes);
  }
  std::string bytes(stored.size, '\0');
  // The checksum is compared only by a read that finds the end.
  char beyond = 0;
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &beyond, 1) != 0) {
    return Invalid("is damaged in the archive: ",
                   zip_file_strerror(file.get()));
  }
  return bytes;
}

}  // namespace hullcast::maps
