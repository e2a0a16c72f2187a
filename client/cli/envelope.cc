#include "client/cli/envelope.h"

#include <string>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::cli {
namespace {

using google::protobuf::Message;

const google::protobuf::FieldDescriptor* FieldOf(const Message& message,
                                                 const char* name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

}  // namespace

bool IsStreamed(const Message& request) {
  return FieldOf(request, "timeout_us") != nullptr;
}

absl::Status ErrorOf(const Message& response) {
  const auto* field = FieldOf(response, "error");
  if (field == nullptr) return absl::OkStatus();
  const auto& error = static_cast<const v1::Error&>(
      response.GetReflection()->GetMessage(response, field));
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

void SetError(const Message& request, const absl::Status& error,
              Message& response) {
  const auto& reflection = *response.GetReflection();
  response.Clear();
  reflection.SetUInt64(
      &response, FieldOf(response, "id"),
      request.GetReflection()->GetUInt64(request, FieldOf(request, "id")));
  auto& out = static_cast<v1::Error&>(
      *reflection.MutableMessage(&response, FieldOf(response, "error")));
  out.set_code(error.raw_code());
  out.set_message(Printable(error.message()));
}

int64_t CountResults(const Message& response) {
  const auto& reflection = *response.GetReflection();
  const auto* size_field = FieldOf(response, "record_size");
  const uint32_t record_size =
      size_field != nullptr ? reflection.GetUInt32(response, size_field) : 0;
  if (record_size == 0) {
    return reflection.FieldSize(response, FieldOf(response, "results"));
  }
  std::string unused;
  return std::ssize(reflection.GetStringReference(
             response, FieldOf(response, "packed"), &unused)) /
         record_size;
}

bool AnswersNothing(const Message& response) {
  const auto* survey = FieldOf(response, "survey");
  return CountResults(response) == 0 &&
         (survey == nullptr ||
          !response.GetReflection()->HasField(response, survey));
}

absl::Status SetDefaultMap(absl::string_view map, Message& request) {
  const auto* field = FieldOf(request, "map");
  const auto& reflection = *request.GetReflection();
  const std::string own = reflection.GetString(request, field);
  if (own.empty()) {
    reflection.SetString(&request, field, std::string(map));
  } else if (!map.empty() && !absl::EqualsIgnoreCase(own, map)) {
    return Invalid("map is \"", own, "\", but --map is \"", map, "\"");
  }
  return absl::OkStatus();
}

}  // namespace hullcast::cli
