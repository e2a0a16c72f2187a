// The words of a flag's value, such as "0,0 4,2", and how they are grouped.

#ifndef HULLCAST_CLIENT_CLI_WORDS_H_
#define HULLCAST_CLIENT_CLI_WORDS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast::cli {

class WordList {
 public:
  // Splits at commas and white space. A comma needs a word on each side.
  static absl::StatusOr<WordList> Split(absl::string_view text);

  size_t remaining() const { return words_.size() - next_; }

  // Requires remaining() > 0.
  absl::string_view Take() { return words_[next_++].text; }

  // Notes that the last `count` words taken were the coordinates of one point.
  void MarkPoint(size_t count);

  // Whether the text groups its numbers as the points took them: with one
  // separator within all points, and one between them. So "1,2 3,4", "1 2, 3 4"
  // and "1,2,3,4" are pairs, and "1,2,1 9,2,1" is not. A line break within a
  // point counts as a separator of its own.
  bool GroupsMatchPoints() const;

 private:
  enum class Separator : uint8_t { kSpace, kComma, kCommaAndSpace, kLineBreak };
  enum class Role : uint8_t { kOther, kStartsPoint, kContinuesPoint };
  struct Word {
    absl::string_view text;
    Separator before;
    bool starts_line;
    Role role = Role::kOther;
  };

  std::vector<Word> words_;
  size_t next_ = 0;
};

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_WORDS_H_
