// Fuzzes what reads a request's bytes before protobuf does, against protobuf.
// An input is one byte that picks the RPC, one that says where gRPC cut the
// message in two, and then any bytes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/request/unknown_fields.h"
#include "server/request/wire_format.h"
#include "server/service/rpc.h"
#include "tests/fuzz/require.h"
#include "tests/support/quiet_protobuf.h"

namespace hullcast::fuzz {
namespace {

using server::Rpc;

uint64_t IdOf(const Rpc& rpc, const Rpc::Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByNumber(rpc.id_field);
  return field != nullptr ? request.GetReflection()->GetUInt64(request, field)
                          : 0;
}

void Try(const Rpc& rpc, server::Pieces bytes) {
  const test::QuietProtobuf quiet;
  const std::optional<size_t> unknown =
      server::MemoryForUnknownFields(bytes, *rpc.request->GetDescriptor());
  const std::string id_alone = server::OnlyField(bytes, rpc.id_field);
  const std::unique_ptr<Rpc::Message> refused(rpc.request->New());
  Require(server::Parse({id_alone}, *refused).ok(),
          "the id alone is no request");

  const std::unique_ptr<Rpc::Message> request(rpc.request->New());
  if (!server::Parse(bytes, *request).ok()) return;
  Require(unknown.has_value(), "a sound request is called malformed");
  Require(IdOf(rpc, *refused) == IdOf(rpc, *request), "the id is lost");
  const size_t whole = request->ByteSizeLong();
  request->DiscardUnknownFields();
  Require(*unknown > 0 || request->ByteSizeLong() == whole,
          "unknown fields are not counted");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::vector<Rpc> rpcs = server::AllRpcs();
  if (size < 2) return -1;
  const size_t cut = std::min<size_t>(data[1], size - 2);
  const absl::string_view bytes(reinterpret_cast<const char*>(data + 2),
                                size - 2);
  Try(rpcs[data[0] % rpcs.size()], {bytes.substr(0, cut), bytes.substr(cut)});
  return 0;
}

}  // namespace hullcast::fuzz
