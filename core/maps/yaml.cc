#include "core/maps/yaml.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <istream>
#include <set>
#include <span>
#include <streambuf>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "yaml-cpp/eventhandler.h"

namespace hullcast::maps {
namespace {

// yaml-cpp takes a few hundred bytes of memory for each value.
constexpr size_t kMaxYamlBytes = size_t{32} << 20;
constexpr size_t kMaxYamlValues = 4'000'000;
constexpr size_t kMaxYamlDepth = 64;
constexpr size_t kMaxYamlLookahead = 250'000;

constexpr absl::string_view kMergeKey = "<<";

// Measures a document before it is built, with every alias counted in full, so
// that a small file cannot stand for a vast one.
class SizeChecker : public YAML::EventHandler {
 public:
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  // Where the last document that holds anything comes, from 0.
  int last_filled() const { return last_filled_; }
  size_t values() const { return values_; }

  void OnDocumentStart(const Mark&) override { ++document_; }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, Anchor anchor) override {
    Open(mark, anchor);
    Close();
  }
  void OnAlias(const Mark& mark, Anchor anchor) override {
    if (anchor >= sizes_.size() || sizes_[anchor] == 0) {
      throw YAML::Exception(mark, "an alias refers to itself");
    }
    Count(mark, sizes_[anchor]);
  }
  void OnScalar(const Mark& mark, const std::string&, Anchor anchor,
                const std::string& text) override {
    constexpr size_t kBytesPerValue = 64;
    last_filled_ = document_;
    Open(mark, anchor);
    Count(mark, text.size() / kBytesPerValue);
    Close();
  }
  void OnSequenceStart(const Mark& mark, const std::string&, Anchor anchor,
                       Style) override {
    Open(mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const Mark& mark, const std::string&, Anchor anchor,
                  Style) override {
    Open(mark, anchor);
  }
  void OnMapEnd() override { Close(); }

 private:
  void Count(const Mark& mark, size_t values) {
    values_ += values;
    if (values_ <= kMaxYamlValues && open_.size() <= kMaxYamlDepth) return;
    throw YAML::Exception(
        mark, absl::StrCat("over the limit of ", kMaxYamlValues,
                           " values, nested ", kMaxYamlDepth, " deep"));
  }
  void Open(const Mark& mark, Anchor anchor) {
    sizes_.resize(std::max(sizes_.size(), anchor + 1));
    sizes_[anchor] = 0;
    open_.emplace_back(anchor, values_);
    Count(mark, 1);
  }
  void Close() {
    const auto [anchor, values_before] = open_.back();
    sizes_[anchor] = values_ - values_before;
    open_.pop_back();
  }

  int document_ = -1;
  int last_filled_ = 0;
  size_t values_ = 0;
  std::vector<std::pair<Anchor, size_t>> open_;
  // By anchor; 0 while it is open.
  std::vector<size_t> sizes_;
};

// Hands text to the parser. That holds back all of a `[...]` which might be a
// key, so the checker alone would see a huge one too late.
class LookaheadLimiter : public std::streambuf {
 public:
  LookaheadLimiter(std::string& text, const SizeChecker& checker)
      : rest_(text), checker_(checker) {}

 private:
  int_type underflow() override {
    constexpr size_t kChunkBytes = 4096;
    if (rest_.empty()) return traits_type::eof();
    const std::span<char> chunk =
        rest_.first(std::min(rest_.size(), kChunkBytes));
    rest_ = rest_.subspan(chunk.size());
    if (std::exchange(values_, checker_.values()) != checker_.values()) {
      marks_ = 0;
    }
    marks_ += std::ranges::count_if(
        chunk, [](char c) { return absl::StrContains("[]{},:?-&*!'\"", c); });
    if (marks_ > kMaxYamlLookahead) {
      throw YAML::Exception(
          YAML::Mark::null_mark(),
          absl::StrCat("a value has more than the limit of ", kMaxYamlLookahead,
                       " brackets, commas and other marks"));
    }
    setg(chunk.data(), chunk.data(), chunk.data() + chunk.size());
    return traits_type::to_int_type(chunk.front());
  }

  std::span<char> rest_;
  const SizeChecker& checker_;
  size_t values_ = 0;
  // Read since the checker last counted a value.
  size_t marks_ = 0;
};

// Names what cannot be seen, or came with pasted text, at the line with this
// index, from 0.
absl::string_view HintAt(absl::string_view text, int index) {
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    // The parser notices a no-break space as late as the next line.
    if (index <= 1 && absl::StrContains(line, "\xC2\xA0")) {
      return " (this line or the one before has a no-break space)";
    }
    if (index-- > 0) continue;
    if (absl::StartsWith(line, "```")) return " (remove the Markdown fence)";
    if (absl::StrContains(line.substr(0, line.find_first_not_of(" \t")),
                          '\t')) {
      return " (it is indented with a tab, and YAML needs spaces)";
    }
    break;
  }
  return "";
}

// The maps that `map` takes in with merge keys. Earlier ones win.
std::vector<YAML::Node> MergedInto(const YAML::Node& map) {
  std::vector<YAML::Node> merged;
  for (const auto& entry : map) {
    if (entry.first.Scalar() != kMergeKey) continue;
    if (entry.second.IsMap()) merged.push_back(entry.second);
    if (!entry.second.IsSequence()) continue;
    for (const YAML::Node& item : entry.second) {
      if (item.IsMap()) merged.push_back(item);
    }
  }
  return merged;
}

std::optional<YAML::Node> Find(const YAML::Node& map, const char* key) {
  if (YAML::Node own = map[key]) return own;
  for (const YAML::Node& merged : MergedInto(map)) {
    if (auto found = Find(merged, key)) return found;
  }
  return std::nullopt;
}

}  // namespace

Field::Field(const YAML::Node& node, std::string key)
    : node_(node), mark_(node.Mark()), key_(std::move(key)) {}

Field Field::operator[](const char* key) const {
  if (*this && !node_.IsMap()) Refuse("must hold keys and values");
  if (const auto found = Find(node_, key)) return {*found, key};
  Field missing(YAML::Node(), key);
  missing.mark_ = mark_;
  return missing;
}

std::string Field::Text() const {
  if (!*this) Refuse("is missing");
  if (!node_.IsScalar()) Refuse("must be a single value");
  return node_.Scalar();
}

int Field::Int() const {
  int value = 0;
  if (!absl::SimpleAtoi(Text(), &value)) {
    Refuse(absl::StrCat("must be a whole number, not \"", Text(), "\""));
  }
  return value;
}

int Field::IntIn(int least, int most) const {
  const int value = Int();
  if (value < least || value > most) {
    Refuse(
        absl::StrCat("is ", value, ", and must be from ", least, " to ", most));
  }
  return value;
}

double Field::Number() const {
  double value = 0;
  if (!absl::SimpleAtod(Text(), &value) || !std::isfinite(value)) {
    Refuse("must be a finite number");
  }
  return value;
}

bool Field::Flag() const {
  bool value = false;
  if (*this && !absl::SimpleAtob(Text(), &value)) {
    Refuse("must be true or false");
  }
  return value;
}

Vec3i Field::Triple() const {
  if (!*this) Refuse("is missing");
  if (!IsList() || node_.size() != 3) Refuse("must be [x, y, z]");
  const std::vector<Field> items = Items();
  return {items[0].Int(), items[1].Int(), items[2].Int()};
}

std::vector<Field> Field::Items() const {
  if (*this && !IsList()) Refuse("must be a list");
  // OXCE's tags for editing an earlier list, which this would replace.
  if (*this && (node_.Tag() == "!add" || node_.Tag() == "!remove")) {
    Refuse(absl::StrCat("has ", node_.Tag(), "; give the whole list instead"));
  }
  std::vector<Field> items;
  for (const YAML::Node& item : node_) {
    items.emplace_back(item, absl::StrCat(key_, "[", items.size(), "]"));
  }
  return items;
}

std::vector<std::string> Field::Texts() const {
  std::vector<std::string> texts;
  for (const Field& item : Items()) texts.push_back(item.Text());
  return texts;
}

std::vector<Field> Field::Keys() const {
  if (!IsMap()) Refuse("must hold keys and values");
  std::vector<Field> keys;
  for (const auto& entry : node_) {
    keys.emplace_back(entry.first,
                      absl::StrCat("\"", entry.first.Scalar(), "\""));
  }
  return keys;
}

void Field::Update(std::optional<int>& value) const {
  if (*this) value = Int();
}

void Field::Update(std::string& value) const {
  if (*this) value = Text();
}

void Field::AllowOnly(std::initializer_list<absl::string_view> keys) const {
  std::set<std::string> seen;
  for (const Field& key : Keys()) {
    const std::string name = key.Text();
    if (name == kMergeKey) continue;
    if (std::ranges::find(keys, name) == keys.end()) {
      key.Refuse(absl::StrCat("is not a key here; the keys are ",
                              absl::StrJoin(keys, ", ")));
    }
    if (!seen.insert(name).second) key.Refuse("is given twice");
  }
  for (const YAML::Node& merged : MergedInto(node_)) {
    Field(merged, key_).AllowOnly(keys);
  }
}

void Field::Refuse(absl::string_view problem) const {
  throw YAML::Exception(mark_, absl::StrCat(key_, " ", problem));
}

absl::Status CatchYaml(absl::string_view text, int most,
                       absl::FunctionRef<void(const Field&)> read) {
  if (text.size() > kMaxYamlBytes) {
    return OverLimit("holds ", text.size(), " bytes; the limit for YAML is ",
                     kMaxYamlBytes);
  }
  // yaml-cpp takes a lone CR for text, so a comment would swallow the file.
  std::string lines = WithLfLineEnds(text);
  try {
    SizeChecker checker;
    LookaheadLimiter limiter(lines, checker);
    std::istream stream(&limiter);
    YAML::Parser parser(stream);
    // A closing "---" starts one more document, an empty one. A stray comma
    // starts them without end.
    for (int count = 0; parser.HandleNextDocument(checker); ++count) {
      if (count > most || checker.last_filled() >= most) {
        return Invalid("has stray text, or more than ", most, " YAML document",
                       most == 1 ? "" : "s");
      }
    }
    const std::vector<YAML::Node> documents = YAML::LoadAll(lines);
    read({documents.empty() ? YAML::Node() : documents[checker.last_filled()],
          "the file"});
    return absl::OkStatus();
  } catch (const YAML::Exception& fault) {
    if (fault.mark.is_null()) return Invalid(fault.msg);
    return Invalid("line ", fault.mark.line + 1, ": ", fault.msg,
                   HintAt(lines, fault.mark.line));
  }
}

}  // namespace hullcast::maps
