// Finding the memory limit, dividing it, and admitting requests within it.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "server/scheduler/admission_queue.h"
#include "server/scheduler/memory_budget.h"
#include "server/scheduler/resources.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace hullcast::server {
namespace {

using test::FailsWith;

constexpr int64_t kMiB = 1 << 20;

int64_t UsableWith(
    const std::vector<std::pair<const char*, const char*>>& files) {
  const test::ScratchFolder cgroup;
  for (const auto& [name, text] : files) cgroup.Write(name, text);
  return UsableMemory(cgroup.path(), cgroup.path() / "self");
}

TEST(UsableMemory, FollowsTheCgroupAndItsAncestors) {
  const int64_t machine = UsableWith({});
  EXPECT_GT(machine, 64 * kMiB);
  EXPECT_EQ(UsableWith({{"self", "0::/\n"}, {"memory.max", "5000\n"}}), 5000);
  EXPECT_EQ(UsableWith({{"self", "0::/\n"}, {"memory.max", "max\n"}}), machine);
  EXPECT_EQ(UsableWith({{"self", "0::/a/b\n"},
                        {"a/memory.max", "6000\n"},
                        {"a/b/memory.max", "max\n"},
                        {"other/memory.max", "1\n"}}),
            6000);
  EXPECT_EQ(UsableWith({{"self", "5:cpu:/\n4:memory:/docker/x\n"},
                        {"memory/memory.limit_in_bytes", "7000\n"}}),
            7000);
  EXPECT_EQ(
      UsableWith({{"self", "4:memory:/\n"},
                  {"memory/memory.limit_in_bytes", "9223372036854771712\n"}}),
      machine);
}

TEST(ParseBytes, ReadsSizesAsPeopleWriteThem) {
  for (const char* text :
       {"512MiB", "512Mi", " 512 mib ", "0.5GiB", "536870912"}) {
    EXPECT_EQ(ParseBytes(text).value_or(-1), 512 * kMiB) << text;
  }
  EXPECT_EQ(ParseBytes("2GB").value_or(-1), 2'000'000'000);
  for (const char* text :
       {"", "MiB", "-1G", "5iB", "nan", "1e30", "12 apples"}) {
    EXPECT_TRUE(FailsWith(ParseBytes(text), "is not a size")) << text;
  }
}

TEST(MemoryShares, WhatIsCountedStaysBelowHighPressure) {
  for (const int64_t maps : {0, 20, 400, 512, 600}) {
    const MemoryShares shares = MemoryShares::Of(512 * kMiB, maps * kMiB);
    EXPECT_LE(std::min<int64_t>(maps, 512) * kMiB + shares.queue +
                  shares.request + shares.outline_cache,
              shares.high);
    EXPECT_LE(shares.high, shares.critical);
    EXPECT_LE(shares.critical, 512 * kMiB);
  }
}

class Admission : public testing::Test {
 protected:
  Admission() { budget_.Update(shares_, 0); }

  const MemoryShares shares_{.queue = 10 * kMiB,
                             .request = 20 * kMiB,
                             .high = 70 * kMiB,
                             .critical = 85 * kMiB};
  MemoryBudget budget_{Limits{}};
  Reservation first_{budget_};
  Reservation second_{budget_};
};

TEST_F(Admission, OneRequestAtATimeMayOverdraw) {
  EXPECT_OK(first_.Admit(4 * kMiB));
  EXPECT_OK(second_.Admit(4 * kMiB));
  EXPECT_TRUE(FailsWith(Reservation(budget_).Admit(4 * kMiB), "again later"));
  EXPECT_OK(first_.Resize(15 * kMiB));
  EXPECT_TRUE(FailsWith(second_.Resize(5 * kMiB), "again later"));
  EXPECT_OK(Reservation(budget_).Admit(1000));
  // Its unsent response still fills the queue.
  first_.Settle(12 * kMiB);
  EXPECT_TRUE(FailsWith(second_.Resize(6 * kMiB), "again later"));
  first_.Settle(0);
  EXPECT_OK(second_.Resize(15 * kMiB));
  EXPECT_EQ(budget_.queued(), 15 * kMiB);
}

TEST_F(Admission, WhatCanNeverFitIsNotAskedForAgain) {
  const absl::Status refusal = first_.Resize(21 * kMiB);
  EXPECT_TRUE(FailsWith(refusal, "--memory_limit"));
  EXPECT_FALSE(FailsWith(refusal, "again later"));
}

TEST_F(Admission, OnlySmallRequestsPassAtCriticalPressure) {
  budget_.Update(shares_, 90 * kMiB);
  EXPECT_TRUE(FailsWith(first_.Admit(kMiB), "again later"));
  EXPECT_OK(second_.Admit(1000));
}

// The size of a request that is expected to take this many MiB.
int64_t Taking(int64_t mib) { return mib * kMiB / AdmissionQueue::kExpansion; }

TEST_F(Admission, AnnouncedRequestsWaitInOrder) {
  using Ticket = AdmissionQueue::Ticket;
  AdmissionQueue queue(budget_);
  std::string order;
  auto a = std::make_unique<Ticket>(queue, Taking(4), [&] { order += 'a'; });
  auto b = std::make_unique<Ticket>(queue, Taking(4), [&] { order += 'b'; });
  EXPECT_FALSE(queue.HasWaiters());
  auto huge =
      std::make_unique<Ticket>(queue, Taking(50), [&] { order += 'H'; });
  auto gone = std::make_unique<Ticket>(queue, Taking(1), [&] { order += 'g'; });
  const Ticket last(queue, Taking(1), [&] { order += 'z'; });
  gone.reset();
  a.reset();
  EXPECT_EQ(order, "ab");
  b.reset();
  EXPECT_EQ(order, "abH");
  EXPECT_TRUE(queue.HasWaiters());
  huge.reset();
  EXPECT_EQ(order, "abHz");
  EXPECT_TRUE(last.admitted());
}

TEST_F(Admission, RequestsThatFillTheQueueNeverOverlap) {
  AdmissionQueue queue(budget_);
  int answered = 0;  // Only the queue guards it.
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 50; ++i) {
        std::atomic_flag admitted;
        const AdmissionQueue::Ticket ticket(queue, Taking(6), [&] {
          admitted.test_and_set();
          admitted.notify_one();
        });
        admitted.wait(false);
        const int before = answered;
        std::this_thread::yield();
        answered = before + 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(answered, 200);
}

}  // namespace
}  // namespace hullcast::server
