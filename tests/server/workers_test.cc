// The pool and the slicer, without gRPC, so that ThreadSanitizer can run them.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <set>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/scheduler/job.h"
#include "server/scheduler/resources.h"
#include "server/scheduler/worker_pool.h"
#include "tests/server/no_more_threads.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace hullcast::server {
namespace {

using ::testing::Each;

constexpr std::chrono::hours kNoSpares{1};

std::shared_ptr<WorkerPool::Queue> NewQueue() {
  return std::make_shared<WorkerPool::Queue>();
}

// The order in which one worker runs what `submit` gives it while it is busy.
template <typename Submit>
std::string OrderOfTasks(const Submit& submit) {
  std::string order;
  std::latch submitted(1);
  {
    WorkerPool pool(1, kNoSpares);
    pool.Run(NewQueue(), [&] { submitted.wait(); });
    submit(pool, order);
    submitted.count_down();
  }
  return order;
}

auto Tasks(std::string& order, char name, int count) {
  return [&order, name, count] {
    order += name;
    return std::ranges::count(order, name) < count;
  };
}

TEST(WorkerPool, ServesQueuesRoundRobin) {
  EXPECT_EQ(OrderOfTasks([](WorkerPool& pool, std::string& order) {
              pool.Repeat(NewQueue(), Tasks(order, 'a', 5));
              pool.Repeat(NewQueue(), Tasks(order, 'b', 2));
              pool.Run(NewQueue(), [&] { order += 'c'; });
            }),
            "abcabaaa");
}

TEST(WorkerPool, AQueueFinishesWhatItBeganFirst) {
  EXPECT_EQ(OrderOfTasks([](WorkerPool& pool, std::string& order) {
              const auto queue = NewQueue();
              pool.Run(queue, [&] { order += 'x'; });
              pool.Run(queue, [&] { order += 'y'; });
              pool.Repeat(queue, Tasks(order, 'a', 2));
              pool.Repeat(queue, Tasks(order, 'b', 2));
            }),
            "aabbxy");
}

TEST(WorkerPool, AllWorkersShareOneTask) {
  constexpr int kWorkers = 4;
  std::latch together(kWorkers);
  std::atomic<int> met = 0;
  {
    WorkerPool pool(kWorkers);
    pool.Repeat(NewQueue(), [&] {
      together.arrive_and_wait();
      ++met;
      return false;
    });
  }
  EXPECT_EQ(met, kWorkers);
}

TEST(WorkerPool, ASecondWorkerStartsOtherWorkBeforeItJoinsIn) {
  std::latch begun(1);
  std::latch other_done(1);
  std::atomic<int> calls = 0;
  std::latch submitted(1);
  WorkerPool pool(2, kNoSpares);
  const auto queue = NewQueue();
  // One worker is held until the other is within the task.
  pool.Run(NewQueue(), [&] { submitted.wait(); });
  pool.Repeat(queue, [&] {
    if (calls++ == 0) begun.count_down();
    other_done.wait();
    return false;
  });
  begun.wait();
  pool.Run(queue, [&] {
    EXPECT_EQ(calls, 1);
    other_done.count_down();
  });
  submitted.count_down();
  other_done.wait();
}

TEST(WorkerPool, LongTasksHoldUpNoOtherQueue) {
  constexpr int kWorkers = 2;
  std::atomic<int> running = 0;
  std::atomic<int> most_running = 0;
  WorkerPool pool(kWorkers);
  // Later rounds reuse the spares of the first.
  for (int round = 0; round < 3 * WorkerPool::kSparesPerWorker; ++round) {
    const auto slow = NewQueue();
    const auto released = std::make_shared<std::latch>(1);
    const auto finished = std::make_shared<std::latch>(5);
    for (int i = 0; i < 5; ++i) {
      pool.Run(slow, [&, released, finished] {
        most_running = std::max<int>(most_running, ++running);
        released->wait();
        --running;
        finished->count_down();
      });
    }
    while (running < kWorkers) std::this_thread::yield();
    pool.Run(NewQueue(), [released] { released->count_down(); });
    finished->wait();
  }
  EXPECT_LE(most_running, kWorkers);
}

TEST(WorkerPool, GoesOnWithoutASpareThatCannotStart) {
  std::latch finished(2);
  WorkerPool pool(1);
  const test::NoMoreThreads no_more;
  ASSERT_THROW(std::jthread([] {}), std::system_error);
  for (int i = 0; i < 2; ++i) {
    pool.Run(NewQueue(), [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      finished.count_down();
    });
  }
  finished.wait();
}

class CountingBatch : public Batch {
 public:
  CountingBatch(size_t size, std::set<size_t> bad)
      : answered_(size), bad_(std::move(bad)) {}

  size_t size() const override { return answered_.size(); }

  absl::Status Answer(Slice slice, Budget& /*budget*/) override {
    for (size_t i = slice.begin; i < slice.end; ++i) {
      if (bad_.contains(i)) return Invalid("query ", i);
      ++answered_[i];
    }
    return absl::OkStatus();
  }

  const std::vector<int>& answered() const { return answered_; }

 private:
  std::vector<int> answered_;
  std::set<size_t> bad_;
};

class FixedInterrupt : public Interrupt {
 public:
  explicit FixedInterrupt(absl::Status status) : status_(std::move(status)) {}
  absl::Status Check() const override { return status_; }

 private:
  absl::Status status_;
};

absl::Status AnswerAll(Batch& batch, int workers,
                       const absl::Status& interruption = absl::OkStatus()) {
  const FixedInterrupt interrupt(interruption);
  Slicer slicer(batch, 1);
  std::vector<absl::Status> reports;
  WorkerPool(workers).Repeat(NewQueue(), [&] {
    const Slicer::Progress progress = slicer.AnswerSlice(interrupt);
    if (progress == Slicer::Progress::kFinished) {
      reports.push_back(slicer.status());
    }
    return progress == Slicer::Progress::kMore;
  });
  EXPECT_EQ(reports.size(), 1);
  return reports.at(0);
}

TEST(Slicer, AnswersEveryQueryOnce) {
  for (const int workers : {1, 2, 7}) {
    for (const size_t size : {0, 1, 2, 100, 300'000}) {
      CountingBatch batch(size, {});
      EXPECT_OK(AnswerAll(batch, workers));
      EXPECT_EQ(std::ranges::count(batch.answered(), 1), size)
          << workers << " workers";
    }
  }
}

TEST(Slicer, ReportsTheFirstBadQueryOnAnyNumberOfWorkers) {
  for (int run = 0; run < 60; ++run) {
    CountingBatch batch(100'000, {40'000, 40'001, 45'000, 60'000, 99'999});
    EXPECT_EQ(AnswerAll(batch, 1 + run % 6), Invalid("query 40000"));
  }
}

TEST(Slicer, BoundsTheWorkOfTheWholeRequest) {
  class CostlyBatch : public CountingBatch {
   public:
    explicit CostlyBatch(size_t size) : CountingBatch(size, {}) {}

    absl::Status Answer(Slice slice, Budget& budget) override {
      for (size_t i = slice.begin; i < slice.end; ++i) {
        budget.StartQuery();
        if (!budget.Spend(Slicer::kStepsPerRequest / 100)) break;
      }
      return budget.status();
    }
  };
  for (const int workers : {1, 4}) {
    CostlyBatch affordable(100);
    EXPECT_OK(AnswerAll(affordable, workers));
    CostlyBatch too_costly(1000);
    EXPECT_TRUE(test::FailsWith(AnswerAll(too_costly, workers),
                                "limit of work per request"));
  }
}

TEST(Slicer, DoesNoWorkThatIsNotWanted) {
  CountingBatch batch(1000, {});
  EXPECT_EQ(AnswerAll(batch, 3, absl::CancelledError("gone")),
            absl::CancelledError("gone"));
  EXPECT_THAT(batch.answered(), Each(0));
}

TEST(UsableCpuCount, FollowsTheContainersQuota) {
  const int unlimited = UsableCpuCount(test::ScratchFolder().path());
  const auto with =
      [](const std::vector<std::pair<const char*, const char*>>& files) {
        const test::ScratchFolder cgroup;
        for (const auto& [name, text] : files) cgroup.Write(name, text);
        return UsableCpuCount(cgroup.path());
      };
  EXPECT_EQ(with({{"cpu.max", "50000 100000\n"}}), 1);
  EXPECT_EQ(with({{"cpu.max", "150000 100000\n"}}), std::min(unlimited, 2));
  EXPECT_EQ(with({{"cpu.max", "max 100000\n"}}), unlimited);
  EXPECT_EQ(with({{"cpu/cpu.cfs_quota_us", "100000\n"},
                  {"cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
  EXPECT_EQ(with({{"cpu/cpu.cfs_quota_us", "-1\n"},
                  {"cpu/cpu.cfs_period_us", "100000\n"}}),
            unlimited);
}

}  // namespace
}  // namespace hullcast::server
