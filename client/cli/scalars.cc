#include "client/cli/scalars.h"

#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

absl::Status NotA(const Field& field, absl::string_view text) {
  return Invalid("\"", text, "\" is not ",
                 field.enum_type() != nullptr
                     ? "one of " + Choices(*field.enum_type())
                     : absl::StrCat("a ", field.type_name()));
}

template <std::floating_point T>
absl::StatusOr<T> ParseReal(const Field& field, absl::string_view text) {
  double wide = 0;
  if (!absl::SimpleAtod(text, &wide)) return NotA(field, text);
  const auto value = static_cast<T>(wide);
  if (std::isinf(value) &&
      !absl::StrContains(absl::AsciiStrToLower(text), "inf")) {
    return Invalid("\"", text, "\" is too large for a ", field.type_name());
  }
  return value;
}

template <std::integral T>
absl::StatusOr<T> ParseInteger(const Field& field, absl::string_view text) {
  T value = 0;
  if (absl::StartsWithIgnoreCase(text, "0x") ? absl::SimpleHexAtoi(text, &value)
                                             : absl::SimpleAtoi(text, &value)) {
    return value;
  }
  // JSON may write 1000 as 1e3 or 1000.0. From 2^53, a double loses digits.
  double real = 0;
  if (absl::SimpleAtod(text, &real) && std::abs(real) < 0x1p53 &&
      real == std::trunc(real) && std::in_range<T>(std::llround(real))) {
    return static_cast<T>(real);
  }
  return NotA(field, text);
}

absl::StatusOr<bool> ParseBool(const Field& field, absl::string_view text) {
  bool value = false;
  if (!absl::SimpleAtob(text, &value)) return NotA(field, text);
  return value;
}

absl::StatusOr<int> ParseEnum(const Field& field, absl::string_view text) {
  const pb::EnumDescriptor& type = *field.enum_type();
  const std::string name = absl::StrReplaceAll(text, {{"-", "_"}});
  for (int i = 0; i < type.value_count(); ++i) {
    const pb::EnumValueDescriptor& value = *type.value(i);
    if (absl::EqualsIgnoreCase(name, value.name()) ||
        (i > 0 && absl::EqualsIgnoreCase(name, ShortName(value)))) {
      return value.number();
    }
  }
  // A later server may know more values. It refuses those that it does not.
  return ParseInteger<int>(field, text);
}

absl::StatusOr<std::string> ParseString(const Field& field,
                                        absl::string_view text) {
  if (field.type() != Field::TYPE_BYTES) return std::string(text);
  std::string bytes;
  if (absl::Base64Unescape(text, &bytes) ||
      absl::WebSafeBase64Unescape(text, &bytes)) {
    return bytes;
  }
  return Invalid("is not base64");
}

}  // namespace

absl::Status SetScalar(const Field& field, absl::string_view text,
                       pb::Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  if (!field.is_repeated() && reflection.HasField(message, &field)) {
    return Invalid(field.name(), " is given twice");
  }
  const auto store = [&](auto value, auto set, auto add) {
    if (!value.ok()) return value.status();
    (reflection.*(field.is_repeated() ? add : set))(&message, &field,
                                                    *std::move(value));
    return absl::OkStatus();
  };
  using R = pb::Reflection;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_FLOAT:
      return store(ParseReal<float>(field, text), &R::SetFloat, &R::AddFloat);
    case Field::CPPTYPE_DOUBLE:
      return store(ParseReal<double>(field, text), &R::SetDouble,
                   &R::AddDouble);
    case Field::CPPTYPE_INT32:
      return store(ParseInteger<int32_t>(field, text), &R::SetInt32,
                   &R::AddInt32);
    case Field::CPPTYPE_UINT32:
      return store(ParseInteger<uint32_t>(field, text), &R::SetUInt32,
                   &R::AddUInt32);
    case Field::CPPTYPE_INT64:
      return store(ParseInteger<int64_t>(field, text), &R::SetInt64,
                   &R::AddInt64);
    case Field::CPPTYPE_UINT64:
      return store(ParseInteger<uint64_t>(field, text), &R::SetUInt64,
                   &R::AddUInt64);
    case Field::CPPTYPE_BOOL:
      return store(ParseBool(field, text), &R::SetBool, &R::AddBool);
    case Field::CPPTYPE_ENUM:
      return store(ParseEnum(field, text), &R::SetEnumValue, &R::AddEnumValue);
    case Field::CPPTYPE_STRING: {
      // Later releases of protobuf overload SetString.
      using Setter = void (R::*)(pb::Message*, const Field*, std::string) const;
      return store(ParseString(field, text), Setter{&R::SetString},
                   Setter{&R::AddString});
    }
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  return NotA(field, text);
}

pb::Message& AddOrMutable(const Field& field, pb::Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  return field.is_repeated() ? *reflection.AddMessage(&message, &field)
                             : *reflection.MutableMessage(&message, &field);
}

// Every enum's value 0 is PREFIX_UNSPECIFIED.
std::string ShortName(const pb::EnumValueDescriptor& value) {
  const absl::string_view prefix =
      absl::StripSuffix(value.type()->value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(value.name(), prefix));
}

std::string Choices(const pb::EnumDescriptor& type) {
  std::vector<std::string> names;
  for (int i = 1; i < type.value_count(); ++i) {
    names.push_back(ShortName(*type.value(i)));
  }
  return absl::StrJoin(names, "|");
}

}  // namespace hullcast::cli
