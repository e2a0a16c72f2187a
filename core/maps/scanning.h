// Takes values out of the bytes and the text of map files.

#ifndef HULLCAST_CORE_MAPS_SCANNING_H_
#define HULLCAST_CORE_MAPS_SCANNING_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast::maps {

static_assert(std::endian::native == std::endian::little);

// The little-endian value at `bytes`, which need not be aligned.
template <typename T>
T LoadValue(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

// Fails unless a file holds exactly the bytes that its header promises.
absl::Status CheckPromisedSize(absl::string_view bytes, uint64_t promised);

// Says that `word` is not what was `expected`, such as "vertex number".
absl::Status NotA(absl::string_view word, absl::string_view expected);

absl::StatusOr<double> ParseNumber(absl::string_view word);

// Removes and returns the first line of `text`. LF, CR LF or CR ends it.
absl::string_view TakeLine(absl::string_view& text);

// Removes and returns the first word of `text`. Empty if there is none.
absl::string_view TakeWord(absl::string_view& text);

// `status`, with the number of the line of `text` on which `rest` starts.
absl::Status OnLine(const absl::Status& status, absl::string_view text,
                    absl::string_view rest);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_SCANNING_H_
