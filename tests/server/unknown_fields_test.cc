#include "server/request/unknown_fields.h"

#include <optional>
#include <random>
#include <string>

#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "hullcast/v1/collision_service.pb.h"

namespace hullcast::server {
namespace {

std::optional<size_t> Estimate(absl::string_view bytes) {
  // In two parts, as a long message arrives.
  const size_t half = bytes.size() / 2;
  return MemoryForUnknownFields({bytes.substr(0, half), bytes.substr(half)},
                                *v1::ParabolicTraceRequest::descriptor());
}

TEST(UnknownFields, AreFoundWhereverTheParserFindsThem) {
  v1::ParabolicTraceRequest request;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(id: 7 arcs { start { x: 1 y: 2 } velocity { z: 3 } duration: 1 }
         arcs {} max_bounces: 3 packed: "abcdef")",
      &request));
  const std::string sound = request.SerializeAsString();
  EXPECT_EQ(Estimate(sound), 0);

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int with_unknown = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string bytes = sound;
    for (int i = 0; i <= round % 3; ++i) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    const std::optional<size_t> estimate = Estimate(bytes);
    const google::protobuf::LogSilencer of_bad_utf8;
    if (!request.ParseFromString(bytes)) continue;
    ASSERT_TRUE(estimate.has_value()) << round;
    const size_t whole = request.ByteSizeLong();
    request.DiscardUnknownFields();
    if (request.ByteSizeLong() == whole) continue;
    ASSERT_GT(*estimate, 0) << round;
    ++with_unknown;
  }
  EXPECT_GT(with_unknown, 1000);
}

}  // namespace
}  // namespace hullcast::server
