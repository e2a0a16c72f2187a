#ifndef HULLCAST_SERVER_REQUEST_PIECES_H_
#define HULLCAST_SERVER_REQUEST_PIECES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "google/protobuf/io/zero_copy_stream.h"

namespace hullcast::server {

// One serialised message: the concatenation of these pieces.
using Pieces = absl::Span<const absl::string_view>;
using PieceList = absl::InlinedVector<absl::string_view, 4>;

inline size_t SizeOf(Pieces pieces) {
  size_t size = 0;
  for (const absl::string_view piece : pieces) size += piece.size();
  return size;
}

// Hands the pieces to protobuf, no more than kMostAtOnce bytes at a time.
class PieceReader : public google::protobuf::io::ZeroCopyInputStream {
 public:
  static constexpr size_t kMostAtOnce = 256 << 10;

  explicit PieceReader(Pieces pieces) : later_(pieces) {}

  bool Next(const void** data, int* size) override {
    if (!FindUnread()) return false;
    *data = current_.data() + offset_;
    *size = static_cast<int>(Advance(kMostAtOnce));
    return true;
  }

  void BackUp(int count) override {
    offset_ -= count;
    position_ -= count;
  }

  bool Skip(int count) override {
    size_t left = count;
    while (left > 0 && FindUnread()) left -= Advance(left);
    return left == 0;
  }

  int64_t ByteCount() const override { return position_; }

 private:
  // Moves on to a piece that has unread bytes, if there is one.
  bool FindUnread() {
    for (; offset_ == current_.size(); later_.remove_prefix(1)) {
      if (later_.empty()) return false;
      current_ = later_.front();
      offset_ = 0;
    }
    return true;
  }

  size_t Advance(size_t most) {
    const size_t count = std::min(most, current_.size() - offset_);
    offset_ += count;
    position_ += static_cast<int64_t>(count);
    return count;
  }

  absl::string_view current_;
  size_t offset_ = 0;  // In `current_`.
  Pieces later_;
  int64_t position_ = 0;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_REQUEST_PIECES_H_
