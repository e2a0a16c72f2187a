#include "server/request/unknown_fields.h"

#include <optional>
#include <random>
#include <string>

#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "hullcast/v1/collision_service.pb.h"
#include "tests/support/quiet_protobuf.h"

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
    const test::QuietProtobuf quiet;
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

TEST(UnknownFields, GroupsMustCloseAndNestNoDeeperThanTheParserAllows) {
  const auto groups = [](int opened, int closed) {
    // Field 15 as a group.
    return std::string(opened, '\x7b') + std::string(closed, '\x7c');
  };
  for (const std::string& bytes :
       {groups(1, 1), groups(100, 100), groups(101, 101), groups(2, 1),
        groups(1, 2), groups(1, 0) + '\x74', groups(1'000'000, 0)}) {
    EXPECT_EQ(Estimate(bytes).has_value(),
              v1::ParabolicTraceRequest().ParseFromString(bytes))
        << bytes.size();
  }
}

}  // namespace
}  // namespace hullcast::server
