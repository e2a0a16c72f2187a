#include "client/cli/field_flags.h"

#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/json.h"
#include "client/cli/scalars.h"
#include "client/cli/words.h"
#include "client/common/usage.h"
#include "core/base/status.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/descriptor_database.h"

// Defined by the file that embed.cmake writes.
extern const unsigned char kDescriptorSet[];
extern const int kDescriptorSetSize;

namespace hullcast::cli {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

std::string ShapeOf(const Field& field) {
  if (field.enum_type() != nullptr) return Choices(*field.enum_type());
  if (const pb::Descriptor* type = field.message_type()) {
    constexpr int kMostFieldsToSpell = 4;
    if (type->field_count() > kMostFieldsToSpell) return "JSON";
    std::vector<std::string> parts;
    parts.reserve(type->field_count());
    for (int i = 0; i < type->field_count(); ++i) {
      parts.push_back(ShapeOf(*type->field(i)) +
                      (type->field(i)->is_repeated() ? " ..." : ""));
      if (type->field(i)->is_repeated()) break;  // It takes all the words.
    }
    return absl::StrJoin(parts, ",");
  }
  return absl::AsciiStrToUpper(field.name());
}

// Gives `field` as many of `words` as it needs. A repeated field within it
// takes all that are left, and `optional` ones at its end may stay unset.
absl::Status Consume(const Field& field, WordList& words,
                     pb::Message& message) {
  if (words.remaining() == 0) return Invalid("too few numbers");
  const pb::Descriptor* type = field.message_type();
  if (type == nullptr) return SetScalar(field, words.Take(), message);
  pb::Message& part = AddOrMutable(field, message);
  for (int i = 0; i < type->field_count(); ++i) {
    const Field& inner = *type->field(i);
    // An `optional` field is the only member of a synthetic oneof.
    const bool optional = inner.containing_oneof() != nullptr &&
                          inner.real_containing_oneof() == nullptr;
    if (words.remaining() == 0 && optional) continue;
    do {
      HULLCAST_RETURN_IF_ERROR(Consume(inner, words, part));
    } while (inner.is_repeated() && words.remaining() > 0);
    if (inner.is_repeated()) break;
  }
  if (type->FindFieldByName("x") != nullptr) {
    words.MarkPoint(type->field_count());
  }
  return absl::OkStatus();
}

absl::Status SetFromWords(const Field& field, absl::string_view text,
                          pb::Message& message) {
  HULLCAST_ASSIGN_OR_RETURN(WordList words, WordList::Split(text));
  do {
    HULLCAST_RETURN_IF_ERROR(Consume(field, words, message));
  } while (words.remaining() > 0 && field.message_type() == nullptr);
  if (words.remaining() > 0) return Invalid("too many numbers");
  if (!words.GroupsMatchPoints()) {
    return Invalid("a point in \"", text, "\" has the wrong number of parts");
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
  const absl::Status status = SetFromWords(field, text, message);
  return status.ok() ? status
                     : Invalid(status.message(), "; expected ", ShapeOf(field));
}

absl::Status SetField(absl::string_view name, absl::string_view text,
                      pb::Message& message) {
  return SetField(*message.GetDescriptor()->FindFieldByName(std::string(name)),
                  text, message);
}

std::string CommentOn(const Field& field) {
  static const pb::DescriptorPool* const commented = [] {
    pb::FileDescriptorSet set;
    std::ignore = set.ParseFromArray(kDescriptorSet, kDescriptorSetSize);
    auto* files = new pb::SimpleDescriptorDatabase;
    for (const pb::FileDescriptorProto& file : set.file()) files->Add(file);
    return new pb::DescriptorPool(files);
  }();
  pb::SourceLocation location;
  std::ignore = commented->FindFieldByName(field.full_name())
                    ->GetSourceLocation(&location);
  return location.leading_comments + location.trailing_comments;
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
