// Protobuf's own JSON parser takes null as 0 and lets a repeated key win, and
// no option changes that. So nlohmann's SAX parser fills the message.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/json.h"
#include "client/cli/scalars.h"
#include "core/base/status.h"
#include "nlohmann/json.hpp"

namespace hullcast::cli {
namespace {

using Field = google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Each handler returns false, which stops the parser, at the first error.
class Reader final : public nlohmann::json::json_sax_t {
 public:
  explicit Reader(Message& root) : root_(root) {}

  const absl::Status& status() const { return status_; }

  bool null() override {
    return Begin() && Fail("is null; give a value, or leave the field out");
  }
  bool boolean(bool value) override {
    return Begin() &&
           (field().type() == Field::TYPE_BOOL ? Set(value ? "true" : "false")
                                               : Unexpected("true or false"));
  }
  bool number_integer(int64_t value) override {
    return Number(absl::AlphaNum(value).Piece());
  }
  bool number_unsigned(uint64_t value) override {
    return Number(absl::AlphaNum(value).Piece());
  }
  bool number_float(double /*value*/, const std::string& text) override {
    return Number(text);
  }
  bool string(std::string& text) override { return Begin() && Set(text); }
  bool binary(binary_t& /*bytes*/) override { return Fail("is not text"); }

  bool start_object(size_t /*size*/) override {
    if (open_.empty()) {
      open_.push_back({.message = &root_});
      return true;
    }
    if (!Begin()) return false;
    if (field().message_type() == nullptr) return Unexpected("an object");
    open_.push_back({.message = &AddOrMutable(field(), *open_.back().message)});
    return true;
  }
  bool key(std::string& name) override {
    Object& object = open_.back();
    const auto& type = *object.message->GetDescriptor();
    object.field = type.FindFieldByName(name);
    if (object.field == nullptr) {
      object.field = type.FindFieldByCamelcaseName(name);
    }
    if (object.field == nullptr) {
      return Fail(absl::StrCat("there is no field \"", name, "\""));
    }
    if (std::ranges::count(object.seen, object.field) > 0) {
      return Fail("is given twice");
    }
    object.seen.push_back(object.field);
    return true;
  }
  bool end_object() override {
    open_.pop_back();
    return true;
  }

  bool start_array(size_t /*size*/) override {
    if (open_.empty()) return Begin();
    Object& object = open_.back();
    if (object.in_list || !field().is_repeated()) {
      ++object.elements;
      return Unexpected("a list");
    }
    object.in_list = true;
    object.elements = 0;
    return true;
  }
  bool end_array() override {
    open_.back().in_list = false;
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // It begins with the name of the exception, in brackets.
    const absl::string_view what = error.what();
    status_ = Invalid(what.substr(what.find("] ") + 2));
    return false;
  }

 private:
  struct Object {
    Message* message;
    const Field* field = nullptr;  // That of the latest key.
    absl::InlinedVector<const Field*, 8> seen{};
    bool in_list = false;
    int elements = 0;
  };

  const Field& field() const { return *open_.back().field; }

  // Whether a value other than a list may begin here.
  bool Begin() {
    if (open_.empty()) return Fail("expected an object");
    ++open_.back().elements;
    return open_.back().in_list == field().is_repeated() ||
           Fail("expected a list");
  }

  bool Number(absl::string_view text) {
    if (!Begin()) return false;
    const bool numeric = field().cpp_type() != Field::CPPTYPE_STRING &&
                         field().cpp_type() != Field::CPPTYPE_BOOL;
    return numeric ? Set(text) : Unexpected("a number");
  }

  bool Set(absl::string_view text) {
    const absl::Status set = SetScalar(field(), text, *open_.back().message);
    return set.ok() || Fail(set.message());
  }

  bool Unexpected(absl::string_view found) {
    return Fail(
        absl::StrCat("expected a ", field().type_name(), ", not ", found));
  }

  // Puts the path, such as "arcs[2].start.x", before `cause`.
  bool Fail(absl::string_view cause) {
    std::string path;
    for (const Object& object : open_) {
      if (object.field == nullptr) continue;
      absl::StrAppend(&path, path.empty() ? "" : ".", object.field->name());
      if (object.in_list) absl::StrAppend(&path, "[", object.elements - 1, "]");
    }
    status_ = Invalid(path, path.empty() ? "" : ": ", cause);
    return false;
  }

  Message& root_;
  std::vector<Object> open_;
  absl::Status status_;
};

}  // namespace

absl::Status FromJson(absl::string_view text, Message& message) {
  // The parser would take it for the end of the text.
  if (absl::StrContains(text, '\0')) {
    return Invalid("has a zero byte; JSON must be in UTF-8");
  }
  Reader reader(message);
  nlohmann::json::sax_parse(text.begin(), text.end(), &reader);
  return Prefixed(reader.status(), "not a ", message.GetDescriptor()->name(),
                  " in JSON: ");
}

}  // namespace hullcast::cli
