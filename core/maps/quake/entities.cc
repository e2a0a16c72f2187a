#include "core/maps/quake/entities.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"

namespace hullcast::maps {
namespace {

constexpr size_t kMaxEntityBytes = size_t{8} << 20;

bool IsSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }

// Takes a number off the front of `text`, or gives 0.
float ConsumeNumber(absl::string_view& text) {
  text = absl::StripPrefix(absl::StripLeadingAsciiWhitespace(text), "+");
  float value = 0;
  const char* end = absl::from_chars(text.begin(), text.end(), value).ptr;
  text.remove_prefix(end - text.begin());
  return value;
}

class Tokenizer {
 public:
  struct Token {
    absl::string_view text;
    bool is_quoted = false;

    bool Is(absl::string_view mark) const { return !is_quoted && text == mark; }
  };

  explicit Tokenizer(absl::string_view text) : text_(text), rest_(text) {}

  // Nothing at the end of the text.
  std::optional<Token> Next() {
    SkipSpaceAndComments();
    if (rest_.empty()) return std::nullopt;
    if (absl::ConsumePrefix(&rest_, "\"")) return Token{TakeUntil("\""), true};
    const Token token = {
        rest_.substr(0, std::ranges::find_if(rest_, IsSpace) - rest_.begin())};
    rest_.remove_prefix(token.text.size());
    return token;
  }

  absl::Status Error(absl::string_view cause) const {
    const auto line = 1 + std::count(text_.begin(), rest_.begin(), '\n');
    return Invalid("entities, line ", line, ": ", cause);
  }

 private:
  // Returns what comes before `mark`, and passes both.
  absl::string_view TakeUntil(absl::string_view mark) {
    const absl::string_view taken = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(std::min(rest_.size(), taken.size() + mark.size()));
    return taken;
  }

  // One that is left open would hide every entity after it, so it is text. Only
  // the first such one searches to the end.
  bool IsClosedComment() {
    may_close_ = may_close_ && rest_.find("*/", 2) != absl::string_view::npos;
    return may_close_;
  }

  void SkipSpaceAndComments() {
    while (!rest_.empty()) {
      if (IsSpace(rest_.front())) {
        rest_.remove_prefix(1);
      } else if (absl::ConsumePrefix(&rest_, "//")) {
        rest_.remove_prefix(
            std::min(rest_.size(), rest_.find_first_of("\r\n")));
      } else if (absl::StartsWith(rest_, "/*") && IsClosedComment()) {
        rest_.remove_prefix(2);
        TakeUntil("*/");
      } else {
        break;
      }
    }
  }

  absl::string_view text_;
  absl::string_view rest_;
  bool may_close_ = true;
};

absl::StatusOr<Entity> ParseFields(Tokenizer& tokens) {
  Entity entity;
  while (true) {
    const auto key = tokens.Next();
    if (!key || key->Is("{")) return tokens.Error("a } is missing");
    if (key->Is("}")) return entity;
    const auto value = tokens.Next();
    if (!value || value->Is("}")) return tokens.Error("a key has no value");
    entity.fields.emplace_back(key->text, value->text);
  }
}

}  // namespace

absl::string_view Entity::Text(absl::string_view key) const {
  absl::string_view last;
  for (const auto& [name, value] : fields) {
    if (absl::EqualsIgnoreCase(name, key)) last = value;
  }
  return last;
}

Vec3f Entity::Vector(absl::string_view key) const {
  absl::string_view text = Text(key);
  Vec3f vector;
  for (int axis = 0; axis < 3 && !text.empty(); ++axis) {
    vector[axis] = ConsumeNumber(text);
  }
  return vector;
}

std::optional<float> Entity::Number(absl::string_view key) const {
  for (const auto& [name, value] : fields) {
    absl::string_view text = value;
    if (absl::EqualsIgnoreCase(name, key)) return ConsumeNumber(text);
  }
  return std::nullopt;
}

bool Entity::HasFlag(uint32_t bit) const {
  const absl::string_view text = absl::StripPrefix(
      absl::StripLeadingAsciiWhitespace(Text("spawnflags")), "+");
  int64_t flags = 0;
  std::from_chars(text.data(), text.data() + text.size(), flags);
  return (flags & bit) != 0;
}

Vec3f Entity::Angles() const {
  absl::string_view last;
  for (const auto& [name, value] : fields) {
    if (absl::EqualsIgnoreCase(name, "angles") ||
        absl::EqualsIgnoreCase(name, "angle")) {
      last = name;
    }
  }
  if (last.empty()) return {0, Vector("yaw").x, 0};
  const Vec3f angles = Vector(last);
  return absl::EqualsIgnoreCase(last, "angle") ? Vec3f{0, angles.x, 0} : angles;
}

std::string Entity::ClassName() const {
  return absl::AsciiStrToLower(Text("classname"));
}

absl::StatusOr<std::vector<Entity>> ParseEntities(absl::string_view text) {
  text = text.substr(0, text.find('\0'));
  if (text.size() > kMaxEntityBytes) {
    return OverLimit("the entities take ", text.size(), " bytes; the limit is ",
                     kMaxEntityBytes);
  }
  Tokenizer tokens(text);
  std::vector<Entity> entities;
  while (const auto token = tokens.Next()) {
    if (!token->Is("{")) return tokens.Error("expected a {");
    HULLCAST_ASSIGN_OR_RETURN(entities.emplace_back(), ParseFields(tokens));
  }
  return entities;
}

}  // namespace hullcast::maps
