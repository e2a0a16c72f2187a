// The Batch of every streamed RPC: decodes a group of inputs, runs the engine's
// query on them, and encodes the results. They are either listed as messages or
// packed as records.

#ifndef HULLCAST_SERVER_SERVICE_QUERY_BATCH_H_
#define HULLCAST_SERVER_SERVICE_QUERY_BATCH_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "core/base/batch.h"
#include "core/base/status.h"
#include "hullcast/v1/common.pb.h"
#include "hullcast/v1/records.h"
#include "server/service/batch.h"

namespace hullcast::server {

static_assert(std::endian::native == std::endian::little,
              "Packed records are copied as they are");

// The types that a query's Run() takes, and how many to pass at a time. A group
// should stay in the CPU's cache from decoding to encoding.
template <typename InputType, typename ResultType, size_t kSize = 64>
struct Group {
  using Input = InputType;
  using Result = ResultType;

  std::array<Input, kSize> inputs;
  std::array<Result, kSize> results;
};

// `read(index, input)` and `write(query, index, result, budget)` each return a
// Status.
template <typename Group, typename Query, typename Read, typename Write>
class QueryBatch final : public Batch {
 public:
  QueryBatch(Query query, absl::string_view list_name, size_t size, Read read,
             Write write)
      : query_(std::move(query)),
        list_name_(list_name),
        size_(size),
        read_(std::move(read)),
        write_(std::move(write)) {}

  size_t size() const override { return size_; }

  absl::Status Answer(Slice slice, Budget& budget) override {
    // On the heap: static thread-local data is taken from every thread's stack,
    // and the metrics library's stacks are small.
    thread_local const auto group = std::make_unique<Group>();
    auto& [inputs, results] = *group;
    for (size_t first = slice.begin; first < slice.end;
         first += inputs.size()) {
      const ListName list = {list_name_, first};
      size_t count = std::min(inputs.size(), slice.end - first);
      // It is reported only if the inputs before it are valid.
      absl::Status unreadable;
      for (size_t i = 0; i < count; ++i) {
        if (const auto status = read_(first + i, inputs[i]); !status.ok()) {
          unreadable = list.InField(i, status);
          count = i;
        }
      }
      HULLCAST_RETURN_IF_ERROR(
          query_.Run(absl::MakeConstSpan(inputs.data(), count),
                     absl::MakeSpan(results.data(), count), budget, list));
      HULLCAST_RETURN_IF_ERROR(unreadable);
      for (size_t i = 0; i < count; ++i) {
        HULLCAST_RETURN_IF_ERROR(write_(query_, first + i, results[i], budget));
      }
    }
    return absl::OkStatus();
  }

 private:
  const Query query_;
  const absl::string_view list_name_;
  const size_t size_;
  const Read read_;
  const Write write_;
};

// A request's inputs are in its list or its `packed` records. It is an error to
// use both, to cut a record short, or to exceed LIMIT_QUERIES.
absl::Status CheckInputs(absl::string_view list_name, int list_size,
                         const std::string& packed, size_t record_size,
                         absl::string_view packed_name = "packed");

// `decode(message, input)` and `encode(query, result, message, budget)` each
// return a Status.
template <typename Group, typename Query, typename List, typename Response,
          typename Decode, typename Encode>
std::unique_ptr<Batch> MakeListedBatch(Query query, absl::string_view list_name,
                                       const List& list, Response& response,
                                       Decode decode, Encode encode) {
  auto& results = *response.mutable_results();
  results.Reserve(list.size());
  for (int i = 0; i < list.size(); ++i) results.Add();
  auto read = [&list, decode](size_t index, auto& input) {
    return decode(list[static_cast<int>(index)], input);
  };
  auto write = [&results, encode = std::move(encode)](
                   const Query& query, size_t index, const auto& result,
                   Budget& budget) {
    return encode(query, result, results[static_cast<int>(index)], budget);
  };
  return std::make_unique<
      QueryBatch<Group, Query, decltype(read), decltype(write)>>(
      std::move(query), list_name, list.size(), read, write);
}

// An enum, a flag or a count, as a field of a packed record.
template <typename T>
constexpr uint32_t ToField(T value) {
  return static_cast<uint32_t>(value);
}

template <typename Record>
Record ReadRecord(const char* bytes) {
  static_assert(sizeof(Record) == Record::kBytes);
  Record record;
  std::memcpy(&record, bytes, sizeof(Record));
  return record;
}

template <typename Record>
Record ReadRecord(const std::string& packed, size_t index) {
  return ReadRecord<Record>(&packed[index * sizeof(Record)]);
}

// `from_bytes(const char*)` gives the input in a record of `record_size` bytes.
// `to_record(query, result)` gives a record with no padding, of which the first
// `result_size` bytes are sent.
//
// Inputs and records are constructed in place, since a copy by way of the stack
// defeats store forwarding. A std::string's bytes are aligned for any record.
template <typename Group, typename Query, typename Response, typename FromBytes,
          typename ToRecord>
std::unique_ptr<Batch> MakePackedBatch(Query query, const std::string& packed,
                                       size_t record_size, size_t result_size,
                                       Response& response, FromBytes from_bytes,
                                       ToRecord to_record,
                                       absl::string_view list_name = "packed") {
  const size_t size = packed.size() / record_size;
  response.set_record_size(result_size);
  response.mutable_packed()->resize(size * result_size);
  auto read = [in = packed.data(), record_size, from_bytes](size_t index,
                                                            auto& input) {
    using Input = Group::Input;
    static_assert(std::is_trivially_destructible_v<Input>);
    new (&input) Input(from_bytes(in + index * record_size));
    return absl::OkStatus();
  };
  auto write = [out = response.mutable_packed()->data(), result_size,
                to_record](const Query& query, size_t index, const auto& result,
                           Budget&) {
    using Record = decltype(to_record(query, result));
    if (result_size == sizeof(Record)) {
      new (out + index * sizeof(Record)) Record(to_record(query, result));
    } else {
      const Record record = to_record(query, result);
      std::memcpy(out + index * result_size, &record, result_size);
    }
    return absl::OkStatus();
  };
  return std::make_unique<
      QueryBatch<Group, Query, decltype(read), decltype(write)>>(
      std::move(query), list_name, size, read, write);
}

// For records of one fixed type. `from_record(Record)` gives an input.
template <typename Group, typename Record, typename Query, typename Response,
          typename FromRecord, typename ToRecord>
std::unique_ptr<Batch> MakePackedBatch(Query query, const std::string& packed,
                                       size_t result_size, Response& response,
                                       FromRecord from_record,
                                       ToRecord to_record,
                                       absl::string_view list_name = "packed") {
  return MakePackedBatch<Group>(
      std::move(query), packed, Record::kBytes, result_size, response,
      [from_record](const char* bytes) {
        return from_record(*reinterpret_cast<const Record*>(bytes));
      },
      to_record, list_name);
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_QUERY_BATCH_H_
