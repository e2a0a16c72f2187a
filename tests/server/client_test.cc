// How the C++ client waits, reconnects and gives up.

#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "client/look_before_sleeping.h"
#include "tests/server/transport_fixture.h"

namespace hullcast::server {
namespace {

TEST_F(Transport, TheClientResendsToARestartedServer) {
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask("a"));
  EXPECT_EQ(pipeline.Receive()->map_hash(), 1);
  options_.listen = server_->address();
  server_ = nullptr;

  const std::jthread restarter([&] {
    std::this_thread::sleep_for(50ms);
    server_ = StartServer();
    server_->Serve(OneMap(2));
  });
  pipeline.Send(Ask("b"));
  EXPECT_EQ(pipeline.Receive()->map_hash(), 2);
}

TEST_F(Transport, TheClientGivesUpOnAServerThatIsGoneOrSilent) {
  client_options_.reconnect_timeout = 50ms;
  client_options_.response_timeout = 1s;
  const client::Client client = Start();
  EXPECT_TRUE(FailsWith(client.Call(Ask("#")), "sent no response for 1000 ms"));
  EXPECT_OK(client.Call(Ask("a")));
  server_ = nullptr;
  EXPECT_TRUE(
      FailsWith(client.Call(Ask("a")), "UNAVAILABLE: cannot reach 127.0.0.1"));
}

TEST_F(Transport, ACallerThatOnlyPollsGivesUpToo) {
  options_.grace = 10ms;
  client_options_.reconnect_timeout = 100ms;
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask("#"));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 1; }));
  server_ = nullptr;
  EXPECT_TRUE(Eventually([&] { return pipeline.WaitUntil({}); }));
  EXPECT_TRUE(FailsWith(pipeline.Receive(), "cannot reach"));
}

TEST_F(Transport, ReconnectingMayOutlastTheResponseTimeout) {
  client_options_.response_timeout = 1s;
  server_ = StartServer();
  const std::jthread loader([&] {
    std::this_thread::sleep_for(1200ms);
    server_->Serve(OneMap(1));
    std::this_thread::sleep_for(300ms);
    script_.gate_open = true;
  });
  EXPECT_OK(client::Client::Connect(client_options_)->Call(Ask("#")));
}

TEST_F(Transport, TheLongestTimeoutsMeanWaitingForEver) {
  client_options_.reconnect_timeout = std::chrono::milliseconds::max();
  client_options_.response_timeout = std::chrono::milliseconds::max();
  server_ = StartServer();
  const std::jthread loader([&] {
    std::this_thread::sleep_for(30ms);
    server_->Serve(OneMap(1));
  });
  EXPECT_OK(client::Client::Connect(client_options_)->Call(Ask("a")));
}

TEST(LookBeforeSleeping, BecomesRareWhileInVainAndResumesWhenItPays) {
  client::LookBeforeSleeping lookout;
  const auto looks_in = [&](int waits, bool ready) {
    int looks = 0;
    for (int i = 0; i < waits; ++i) {
      bool looked = false;
      lookout.Look([&] {
        looked = true;
        return ready;
      });
      looks += looked ? 1 : 0;
    }
    return looks;
  };
  EXPECT_EQ(looks_in(100, true), 100);
  EXPECT_EQ(looks_in(3000, false), 11);
  EXPECT_GT(looks_in(3000, true), 1900);
}

TEST_F(Transport, ManyThreadsShareOneClient) {
  const client::Client client = Start();
  std::vector<std::jthread> threads;
  for (const char letter : {'a', 'b', 'c', 'd', 'e', 'f'}) {
    threads.emplace_back([&client, letter] {
      for (size_t size = 1; size < 100'000; size += 1 + size / 8) {
        const std::string queries(size, letter);
        ASSERT_TRUE(client.Call(Ask(queries))->packed() == queries);
      }
    });
  }
}

}  // namespace
}  // namespace hullcast::server
