// How the C++ client waits, reconnects and gives up.

#include <chrono>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "client/adaptive_spinner.h"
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

TEST_F(Transport, ARefusedRequestIsResentAndKeepsItsPlace) {
  options_.limits.queued_bytes = 350'000;
  client_options_.overload_timeout = 30s;
  const client::Client client = Start();
  auto hog = client.OpenPipeline<ScriptedRequest>();
  hog.Send(Ask("#" + Large('a')));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 1; }));

  client_options_.overload_timeout = 50ms;
  EXPECT_TRUE(
      FailsWith(client::Client::Connect(client_options_)->Call(Ask(Large('a'))),
                "send this again later"));

  auto pipeline = client.OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask(Large('b'), 1));
  pipeline.Send(Ask("c", 2));
  EXPECT_FALSE(pipeline.WaitUntil(Clock::now() + 100ms));
  script_.gate_open = true;
  ASSERT_OK_AND_ASSIGN(const auto resent, pipeline.Receive());
  EXPECT_TRUE(resent.packed() == Large('b'));
  EXPECT_EQ(pipeline.Receive()->id(), 2);
}

TEST_F(Transport, AFullPipelineMovesBetweenReplicasAndLosesNoAnswer) {
  const auto other = StartServer();
  other->Serve(OneMap(2));
  client_options_.refresh_period = 1ms;
  Start();
  client_options_.server += "," + other->address().ToString();
  auto pipeline =
      client::Client::Connect(client_options_)->OpenPipeline<ScriptedRequest>();

  uint64_t sent = 0;
  uint64_t received = 0;
  std::set<uint64_t> replicas;
  EXPECT_TRUE(Eventually([&] {
    while (pipeline.pending() < 8) pipeline.Send(Ask("a", sent++));
    const auto response = pipeline.Receive();
    EXPECT_OK(response);
    EXPECT_EQ(response->id(), received++);
    replicas.insert(response->map_hash());
    return replicas.size() == 2;
  }));
}

TEST_F(Transport, ABusyServerIsNotTakenForFrozen) {
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask(Large('#')));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == options_.workers; }));
  // A request that was sent again would meet the new map.
  server_->Serve(OneMap(2));
  EXPECT_FALSE(pipeline.WaitUntil(Clock::now() + 5s));
  script_.gate_open = true;
  EXPECT_EQ(pipeline.Receive()->map_hash(), 1);
}

TEST_F(Transport, AnAnswerThatCameInTimeIsKeptForALateCaller) {
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  ScriptedRequest request = Ask("*");
  request.set_timeout_us(300'000);
  pipeline.Send(request);
  std::this_thread::sleep_for(600ms);
  EXPECT_OK(pipeline.Receive());
}

TEST(AdaptiveSpinner, BacksOffWhileSpinsFailAndResumesWhenTheySucceed) {
  client::AdaptiveSpinner spinner;
  const auto spins_in = [&](int waits, bool ready) {
    int spins = 0;
    for (int i = 0; i < waits; ++i) {
      bool spun = false;
      spinner.Spin([&] {
        spun = true;
        return ready;
      });
      spins += spun ? 1 : 0;
    }
    return spins;
  };
  EXPECT_EQ(spins_in(100, true), 100);
  EXPECT_EQ(spins_in(3000, false), 11);
  EXPECT_GT(spins_in(3000, true), 1900);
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
