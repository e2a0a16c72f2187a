// How LocalService runs requests. The command line's tests and Python's compare
// its answers with a server's.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "server/local/local_service.h"
#include "tests/server/scripted_rpc.h"
#include "tests/support/status.h"

namespace hullcast::server {
namespace {

using test::FailsWith;

constexpr size_t kLarge = 100'000;

std::string Request(const std::string& queries, uint64_t timeout_us = 0) {
  test::ScriptedRequest request = test::Ask(queries, 7);
  request.set_map("arena");
  request.set_timeout_us(timeout_us);
  return request.SerializeAsString();
}

class Local : public testing::Test {
 protected:
  test::ScriptedResponse Answer(absl::Span<const absl::string_view> pieces) {
    const auto bytes = service_->Start(rpc_, pieces).Wait();
    test::ScriptedResponse response;
    EXPECT_TRUE(bytes.ok() && response.ParseFromString(bytes->Join()));
    return response;
  }

  test::Script script_;
  const Rpc rpc_ = test::ScriptedRpc(script_);
  std::unique_ptr<LocalService> service_ = *LocalService::Open({.workers = 2});
};

TEST_F(Local, ARequestMayBeCutAnywhere) {
  const std::string whole = Request("abcdefghijklmnopqrstuvwxyz");
  const absl::string_view bytes = whole;
  for (size_t cut = 0; cut <= bytes.size(); ++cut) {
    const auto response = Answer({bytes.substr(0, cut), "", bytes.substr(cut)});
    EXPECT_EQ(response.id(), 7);
    EXPECT_EQ(response.packed(), "abcdefghijklmnopqrstuvwxyz");
  }
}

TEST_F(Local, ThreadsGetTheirOwnAnswers) {
  std::vector<std::jthread> threads;
  for (const char query : {'a', 'b', 'c', 'd'}) {
    threads.emplace_back([this, query] {
      for (size_t size = 1; size <= 10 * kLarge; size *= 10) {
        const std::string queries(size, query);
        EXPECT_EQ(Answer({Request(queries)}).packed(), queries);
      }
    });
  }
}

TEST_F(Local, ErrorsComeAsFromAServer) {
  EXPECT_EQ(Answer({Request("ab!")}).error().message(),
            "packed[2]: told to fail");
  EXPECT_EQ(Answer({Request("#", 2000)}).error().code(),
            static_cast<int>(absl::StatusCode::kDeadlineExceeded));
  EXPECT_TRUE(FailsWith(service_->Start(rpc_, {"\xff"}).Wait(),
                        "the bytes sent are not a TargetScanRequest"));
  const std::string huge = Request(std::string(v1::LIMIT_REQUEST_BYTES, 'a'));
  EXPECT_TRUE(FailsWith(service_->Start(rpc_, {huge}).Wait(),
                        "bytes; the limit is 16777216"));
  EXPECT_EQ(service_->FindRpc("Teleport"), nullptr);
  EXPECT_TRUE(FailsWith(LocalService::Open({.paths = {"no_such_level.glb"}}),
                        "no_such_level.glb"));
}

TEST_F(Local, TheCallerCanStopEveryWorker) {
  const std::string request = Request(std::string(kLarge, test::kWaitForGate));
  const auto caller = std::this_thread::get_id();
  const auto response = service_->Start(rpc_, {request}).Wait([&] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    return script_.waiting == 2;
  });
  EXPECT_TRUE(absl::IsCancelled(response.status()));
  EXPECT_EQ(script_.waiting, 0);
}

TEST_F(Local, DroppingACallCancelsIt) {
  const std::string request = Request("#");
  {
    const LocalCall call = service_->Start(rpc_, {request});
    while (script_.waiting == 0) std::this_thread::yield();
    EXPECT_FALSE(call.done());
  }
  EXPECT_EQ(script_.waiting, 0);
}

#ifndef ABSL_HAVE_ADDRESS_SANITIZER  // Its allocator may be locked in a child.
TEST_F(Local, TheChildOfAForkStartsWorkersOfItsOwn) {
  const std::string queries(kLarge, 'a');
  ASSERT_EQ(Answer({Request(queries)}).packed(), queries);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool right = Answer({Request(queries)}).packed() == queries;
    service_ = nullptr;
    std::_Exit(right ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}
#endif

}  // namespace
}  // namespace hullcast::server
