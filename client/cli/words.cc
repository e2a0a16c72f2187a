#include "client/cli/words.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"

namespace hullcast::cli {

absl::StatusOr<WordList> WordList::Split(absl::string_view text) {
  WordList list;
  if (text.empty()) return list;
  const char* gap_start = text.data();
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    if (absl::StripAsciiWhitespace(part).empty()) {
      return Invalid("a comma needs a value on each side");
    }
    Separator before = absl::ascii_isspace(part.front())
                           ? Separator::kCommaAndSpace
                           : Separator::kComma;
    for (const absl::string_view word : absl::StrSplit(
             part, absl::ByAnyChar(" \t\n\v\f\r"), absl::SkipEmpty())) {
      const absl::string_view gap(gap_start, word.data() - gap_start);
      list.words_.push_back({word, before, absl::StrContains(gap, '\n')});
      gap_start = word.data() + word.size();
      before = Separator::kSpace;
    }
  }
  return list;
}

void WordList::MarkPoint(size_t count) {
  for (size_t i = next_ - count; i < next_; ++i) {
    words_[i].role =
        i == next_ - count ? Role::kStartsPoint : Role::kContinuesPoint;
  }
}

bool WordList::GroupsMatchPoints() const {
  // A space after a comma matters only if nothing else separates the points.
  const bool commas_differ =
      std::ranges::count(words_, Separator::kSpace, &Word::before) == 0 &&
      std::ranges::count(words_, Role::kStartsPoint, &Word::role) > 1;
  std::set<Separator> within;
  std::set<Separator> between;
  for (size_t i = 1; i < words_.size(); ++i) {
    Separator separator = words_[i].before;
    if (separator == Separator::kCommaAndSpace && !commas_differ) {
      separator = Separator::kComma;
    }
    if (words_[i].role == Role::kContinuesPoint) {
      within.insert(words_[i].starts_line ? Separator::kLineBreak : separator);
    }
    if (words_[i].role == Role::kStartsPoint &&
        words_[i - 1].role == Role::kContinuesPoint) {
      between.insert(separator);
    }
  }
  return within.size() <= 1 && between.size() <= 1;
}

}  // namespace hullcast::cli
