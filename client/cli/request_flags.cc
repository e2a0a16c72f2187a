#include "client/cli/request_flags.h"

#include <algorithm>
#include <vector>

#include "client/cli/field_flags.h"
#include "client/common/usage.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

using Field = google::protobuf::FieldDescriptor;

const Field* QueryList(const Command& command) {
  return command.request->GetDescriptor()->FindFieldByName(
      std::string(command.queries));
}

const Shorthand* FindShorthand(const Command& command, absl::string_view name) {
  const auto found =
      std::ranges::find(command.shorthands, name, &Shorthand::name);
  return found != command.shorthands.end() ? &*found : nullptr;
}

// The fields that are flags: the query's, then the request's.
std::vector<const Field*> FlagFields(const Command& command) {
  const auto& request = *command.request->GetDescriptor();
  const Field* list = QueryList(command);
  std::vector<const Field*> fields;
  for (int i = 0; list != nullptr && i < list->message_type()->field_count();
       ++i) {
    const Field* field = list->message_type()->field(i);
    if (request.FindFieldByName(field->name()) == nullptr) {
      fields.push_back(field);
    }
  }
  for (int i = 0; i < request.field_count(); ++i) {
    fields.push_back(request.field(i));
  }
  std::erase_if(fields, [&](const Field* field) {
    return field == list || field->type() == Field::TYPE_BYTES ||
           FindShorthand(command, field->name()) != nullptr;
  });
  return fields;
}

const Field* FindField(const Command& command, const std::string& name) {
  for (const Field* field : FlagFields(command)) {
    if (field->name() == name) return field;
  }
  return nullptr;
}

absl::Status Apply(const Command& command, const Flag& flag, Message& request) {
  if (const Shorthand* shorthand = FindShorthand(command, flag.name)) {
    return shorthand->apply(flag.value, request);
  }
  const Field* field = FindField(command, flag.name);
  if (field == nullptr) {
    return Invalid("is not a flag; see hullcast ", command.name, " --help");
  }
  if (field->containing_type() == request.GetDescriptor()) {
    return SetField(*field, flag.value, request);
  }

  const Field* list = QueryList(command);
  const auto& reflection = *request.GetReflection();
  if (reflection.FieldSize(request, list) == 0) {
    reflection.AddMessage(&request, list);
  }
  return SetField(*field, flag.value,
                  *reflection.MutableRepeatedMessage(&request, list, 0));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Message>> RequestFromFlags(
    const Command& command, absl::Span<const Flag> flags) {
  std::unique_ptr<Message> request(command.request->New());
  for (const Flag& flag : flags) {
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(Apply(command, flag, *request), "--", flag.name, ": "));
  }
  return request;
}

bool IsSwitch(const Command& command, const std::string& name) {
  if (const Shorthand* shorthand = FindShorthand(command, name)) {
    return shorthand->value.empty();
  }
  const Field* field = FindField(command, name);
  return field == nullptr || field->type() == Field::TYPE_BOOL;
}

bool IsList(const Command& command, const std::string& name) {
  if (const Shorthand* shorthand = FindShorthand(command, name)) {
    return shorthand->is_list;
  }
  const Field* field = FindField(command, name);
  return field == nullptr || field->is_repeated();
}

std::string DescribeRequestFlags(const Command& command) {
  std::string text;
  for (const Shorthand& shorthand : command.shorthands) {
    text += DescribeFlag(
        absl::StrCat("--", shorthand.name, shorthand.value.empty() ? "" : "=",
                     shorthand.value),
        shorthand.help);
  }
  for (const Field* field : FlagFields(command)) text += DescribeField(*field);
  return text;
}

}  // namespace hullcast::cli
