#include "server/service/query_batch.h"

namespace hullcast::server {

absl::Status CheckInputs(absl::string_view list_name, int list_size,
                         const std::string& packed, size_t record_size,
                         absl::string_view packed_name) {
  if (list_size > 0 && !packed.empty()) {
    return Invalid(packed_name, ": replaces ", list_name,
                   ", so give only one of them");
  }
  if (packed.size() % record_size != 0) {
    return Invalid(packed_name, ": ", packed.size(),
                   " bytes are not a whole number of ", record_size,
                   "-byte records");
  }
  const size_t count = list_size + packed.size() / record_size;
  if (count > v1::LIMIT_QUERIES) {
    return OverLimit(packed.empty() ? list_name : packed_name, ": ", count,
                     " queries; the limit for a request is ",
                     int{v1::LIMIT_QUERIES});
  }
  return absl::OkStatus();
}

}  // namespace hullcast::server
