// Fuzzes every RPC on the built-in maps. An input is one byte that picks the
// RPC, and then its request.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/engine/engine.h"
#include "core/maps/catalog.h"
#include "core/maps/files.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"
#include "server/service/rpc.h"
#include "tests/fuzz/message_mutator.h"
#include "tests/fuzz/require.h"
#include "tests/support/quiet_protobuf.h"

namespace hullcast::fuzz {
namespace {

using server::Rpc;
using Message = Rpc::Message;

const std::vector<Rpc>& Rpcs() {
  static const std::vector<Rpc> rpcs = server::AllRpcs();
  return rpcs;
}

const Engine& Maps() {
  static const Engine set = [] {
    std::vector<LoadedMap> all;
    for (const maps::MapSource& source : maps::BuiltInMaps()) {
      all.push_back({maps::Load(source).value(), source.name});
    }
    return Engine(std::move(all));
  }();
  return set;
}

// Stops a request after some milliseconds' worth of steps. So if libFuzzer sees
// one time out, it has found work that the budget does not count.
class Patience : public Interrupt {
 public:
  absl::Status Check() const override {
    return --checks_left_ > 0 ? absl::OkStatus()
                              : absl::CancelledError("out of patience");
  }

 private:
  mutable int checks_left_ = 40;
};

absl::StatusOr<std::unique_ptr<Message>> Answer(const Rpc& rpc,
                                                const Message& request,
                                                size_t slice_size) {
  std::unique_ptr<Message> response(rpc.response->New());
  const Patience patience;
  Budget budget(&patience);
  HULLCAST_ASSIGN_OR_RETURN(const auto batch,
                            rpc.decode(request, Maps(), *response, budget));
  if (batch == nullptr) return response;
  for (size_t begin = 0; begin < batch->size(); begin += slice_size) {
    HULLCAST_RETURN_IF_ERROR(batch->Answer(
        {begin, std::min(begin + slice_size, batch->size())}, budget));
  }
  HULLCAST_RETURN_IF_ERROR(batch->Finish());
  return response;
}

bool HoldsNan(const Message& message) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const Field*> fields;
  access.ListFields(message, &fields);
  return std::ranges::any_of(fields, [&](const Field* field) {
    const bool is_message = field->message_type() != nullptr;
    if (field->is_repeated()) {
      for (int i = 0; is_message && i < access.FieldSize(message, field); ++i) {
        if (HoldsNan(access.GetRepeatedMessage(message, field, i))) return true;
      }
      return false;
    }
    if (is_message) return HoldsNan(access.GetMessage(message, field));
    if (field->cpp_type() == Field::CPPTYPE_FLOAT) {
      return std::isnan(access.GetFloat(message, field));
    }
    return field->cpp_type() == Field::CPPTYPE_DOUBLE &&
           std::isnan(access.GetDouble(message, field));
  });
}

void Try(const Rpc& rpc, const Message& request) {
  const auto whole = Answer(rpc, request, INT32_MAX);
  if (!whole.ok()) {
    Require(!absl::IsInternal(whole.status()), whole.status().message());
    return;
  }
  if (HoldsNan(**whole)) {
    Require(false, "a NaN answers ", request.ShortDebugString());
  }
  if (!rpc.streamed) return;
  const auto sliced = Answer(rpc, request, 1);
  if (absl::IsCancelled(sliced.status())) return;
  if (!sliced.ok() ||
      (*sliced)->SerializeAsString() != (*whole)->SerializeAsString()) {
    Require(false, "slicing changes the answer to ",
            request.ShortDebugString());
  }
}

// Leaves what it could parse in the request, even if it gives false.
bool Parse(const uint8_t* data, size_t size, Message& request) {
  const test::QuietProtobuf quiet;
  return request.ParseFromArray(data + 1, static_cast<int>(size - 1));
}

// Null if there is no such file.
nlohmann::json ReadJson(const std::string& path) {
  return nlohmann::json::parse(maps::ReadFile(path).value_or("null"));
}

// The load tests have plain requests for every RPC. Ours add the rarer fields.
void WriteSeeds(const std::filesystem::path& corpus) {
  nlohmann::json ours = ReadJson("tests/fuzz/requests.json");
  for (size_t i = 0; i < Rpcs().size(); ++i) {
    const Rpc& rpc = Rpcs()[i];
    nlohmann::json examples =
        ReadJson(absl::StrCat("tests/load/data/", rpc.name(), ".json"));
    for (const auto& example : ours[rpc.name()]) examples.push_back(example);
    Require(!examples.empty(), "there is no seed for ", rpc.name());
    for (size_t k = 0; k < examples.size(); ++k) {
      const std::string text = examples[k].dump();
      const std::unique_ptr<Message> request(rpc.request->New());
      Require(google::protobuf::util::JsonStringToMessage(text, &*request).ok(),
              "no request: ", text);
      const absl::Status status = Answer(rpc, *request, 1).status();
      Require(status.ok(), text, " fails: ", status.message());
      std::ofstream(corpus / absl::StrCat("seed-", i, "-", k), std::ios::binary)
          << static_cast<char>(i) << request->SerializeAsString();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  if (const char* corpus = std::getenv("HULLCAST_FUZZ_SEEDS")) {
    WriteSeeds(corpus);
  }
  Maps();
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  if (size == 0) return 1;
  const std::unique_ptr<Message> request(
      Rpcs()[data[0] % Rpcs().size()].request->New());
  Parse(data, size, *request);
  Mutate(*request, seed);
  const test::QuietProtobuf quiet;
  if (!request->SerializeToArray(data + 1, static_cast<int>(max_size - 1))) {
    return size;
  }
  return 1 + request->ByteSizeLong();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return -1;
  const Rpc& rpc = Rpcs()[data[0] % Rpcs().size()];
  const std::unique_ptr<Message> request(rpc.request->New());
  if (!Parse(data, size, *request)) return -1;
  Try(rpc, *request);
  return 0;
}

}  // namespace hullcast::fuzz
