#include "client/cli/json.h"

#include "absl/strings/str_replace.h"
#include "core/base/status.h"
#include "google/protobuf/util/json_util.h"

namespace hullcast::cli {

namespace util = google::protobuf::util;

absl::Status FromJson(absl::string_view text,
                      google::protobuf::Message& message) {
  const auto status =
      util::JsonStringToMessage({text.data(), text.size()}, &message);
  if (status.ok()) return absl::OkStatus();
  return Invalid(
      "not a ", message.GetDescriptor()->name(), " in JSON: ",
      absl::StrReplaceAll(std::string(status.message()), {{"\n", " "}}));
}

std::string ToJson(const google::protobuf::Message& message) {
  util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string text;
  // This fails only for types that the generated pool does not hold.
  util::MessageToJsonString(message, &text, options);
  return text;
}

}  // namespace hullcast::cli
