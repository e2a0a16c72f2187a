#include "client/cli/field_flags.h"

#include <deque>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/json.h"
#include "client/cli/proto_comments.h"
#include "core/base/status.h"
#include "core/base/usage.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"

namespace hullcast::cli {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

// Every enum's value 0 is PREFIX_UNSPECIFIED.
std::string ShortName(const pb::EnumValueDescriptor& value) {
  const absl::string_view prefix =
      absl::StripSuffix(value.type()->value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(value.name(), prefix));
}

std::string ShapeOf(const Field& field) {
  std::vector<std::string> parts;
  if (const pb::EnumDescriptor* type = field.enum_type()) {
    for (int i = 1; i < type->value_count(); ++i) {
      parts.push_back(ShortName(*type->value(i)));
    }
    return absl::StrJoin(parts, "|");
  }
  if (const pb::Descriptor* type = field.message_type()) {
    constexpr int kMostFieldsToSpell = 4;
    if (type->field_count() > kMostFieldsToSpell) return "JSON";
    for (int i = 0; i < type->field_count(); ++i) {
      parts.push_back(ShapeOf(*type->field(i)) +
                      (type->field(i)->is_repeated() ? " ..." : ""));
    }
    return absl::StrJoin(parts, ",");
  }
  return absl::AsciiStrToUpper(field.name());
}

class SilentErrors : public pb::io::ErrorCollector {
  void AddError(int /*line*/, int /*column*/,
                const std::string& /*message*/) override {}
};

absl::Status SetScalar(const Field& field, absl::string_view text,
                       pb::Message& message) {
  std::string literal(text);
  if (const pb::EnumDescriptor* type = field.enum_type()) {
    literal = absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"-", "_"}});
    for (int i = 1; i < type->value_count(); ++i) {
      if (literal == ShortName(*type->value(i))) {
        literal = type->value(i)->name();
      }
    }
    absl::AsciiStrToUpper(&literal);
  } else if (field.cpp_type() == Field::CPPTYPE_STRING) {
    literal = absl::StrCat("\"", absl::CEscape(text), "\"");
  } else if (field.cpp_type() == Field::CPPTYPE_BOOL && text.empty()) {
    literal = "true";
  } else {
    // The text format would read 010 as octal.
    const size_t first = literal.starts_with('-') ? 1 : 0;
    while (literal[first] == '0' && absl::ascii_isdigit(literal[first + 1])) {
      literal.erase(first, 1);
    }
  }
  SilentErrors silent;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&silent);
  if (parser.ParseFieldValueFromString(literal, &field, &message)) {
    return absl::OkStatus();
  }
  return Invalid("\"", text, "\" is not ",
                 field.enum_type() != nullptr
                     ? "one of " + ShapeOf(field)
                     : absl::StrCat("a ", field.type_name()));
}

pb::Message& AddOrMutable(const Field& field, pb::Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  return field.is_repeated() ? *reflection.AddMessage(&message, &field)
                             : *reflection.MutableMessage(&message, &field);
}

// Gives `field` as many of `words` as it needs. A repeated field within it
// takes all that are left, and `optional` ones at its end may go without.
absl::Status Consume(const Field& field, std::deque<absl::string_view>& words,
                     pb::Message& message) {
  if (words.empty()) return Invalid("too few numbers");
  const pb::Descriptor* type = field.message_type();
  if (type == nullptr) {
    const absl::string_view word = words.front();
    words.pop_front();
    return SetScalar(field, word, message);
  }
  pb::Message& part = AddOrMutable(field, message);
  for (int i = 0; i < type->field_count(); ++i) {
    const Field& inner = *type->field(i);
    if (words.empty() && inner.has_optional_keyword()) continue;
    do {
      HULLCAST_RETURN_IF_ERROR(Consume(inner, words, part));
    } while (inner.is_repeated() && !words.empty());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetField(const Field& field, absl::string_view text,
                      pb::Message& message) {
  text = absl::StripAsciiWhitespace(text);
  if (field.message_type() == nullptr && !field.is_repeated()) {
    return SetScalar(field, text, message);
  }
  if (field.message_type() != nullptr && absl::StartsWith(text, "{")) {
    return FromJson(text, AddOrMutable(field, message));
  }
  std::deque<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty());
  absl::Status status;
  do {
    status = Consume(field, words, message);
  } while (status.ok() && !words.empty() && field.message_type() == nullptr);
  if (status.ok() && !words.empty()) status = Invalid("too many numbers");
  return status.ok() ? status
                     : Invalid(status.message(), "; expected ", ShapeOf(field));
}

absl::Status SetField(absl::string_view name, absl::string_view text,
                      pb::Message& message) {
  return SetField(*message.GetDescriptor()->FindFieldByName(std::string(name)),
                  text, message);
}

std::string DescribeField(const Field& field) {
  const std::string value =
      field.cpp_type() == Field::CPPTYPE_BOOL ? "" : "=" + ShapeOf(field);
  return DescribeFlag(
      absl::StrCat("--", field.name(), value),
      absl::StrCat(CommentOn(field),
                   field.is_repeated() ? " May be repeated." : ""));
}

std::string Words(const pb::EnumValueDescriptor& value) {
  return absl::StrReplaceAll(ShortName(value), {{"_", " "}});
}

}  // namespace hullcast::cli
