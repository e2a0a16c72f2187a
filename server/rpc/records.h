// The two forms of a request's queries and results: lists and packed records.

#ifndef HULLCAST_SERVER_RPC_RECORDS_H_
#define HULLCAST_SERVER_RPC_RECORDS_H_

#include <bit>
#include <cstddef>
#include <cstring>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast::server {

static_assert(std::endian::native == std::endian::little,
              "Packed records are copied as they are");

// How many queries a request holds, given its list, named `list_name`, and its
// `packed` records of `record_size` bytes. It is an error to use both, to cut
// a record short, or to exceed LIMIT_QUERIES.
absl::StatusOr<size_t> CountQueries(absl::string_view list_name, int list_size,
                                    const std::string& packed,
                                    size_t record_size);

template <typename Record>
Record ReadRecord(const std::string& packed, size_t index) {
  Record record;
  std::memcpy(&record, &packed[index * sizeof(Record)], sizeof(Record));
  return record;
}

// `Record` must have no padding, or stray memory would go on the wire.
template <typename Record>
void WriteRecord(const Record& record, size_t index, std::string& packed) {
  std::memcpy(&packed[index * sizeof(Record)], &record, sizeof(Record));
}

// Makes room for `count` packed results, which slices then write in place.
template <typename Record, typename Response>
std::string& AddRecords(size_t count, Response& response) {
  response.set_record_size(sizeof(Record));
  response.mutable_packed()->resize(count * sizeof(Record));
  return *response.mutable_packed();
}

// Makes room for `count` listed results, which slices then fill in place.
template <typename Response>
void AddResults(size_t count, Response& response) {
  response.mutable_results()->Reserve(static_cast<int>(count));
  for (size_t i = 0; i < count; ++i) response.add_results();
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_RECORDS_H_
