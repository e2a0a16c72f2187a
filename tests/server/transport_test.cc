// The server's streams: their order, windows, limits and end.

#include <string>
#include <thread>
#include <vector>

#include "client/byte_stream.h"
#include "core/engine/engine.h"
#include "core/engine/outline_store.h"
#include "server/transport/load_shedding.h"
#include "server/transport/stall_detector.h"
#include "server/transport/wire.h"
#include "tests/server/no_more_threads.h"
#include "tests/server/transport_fixture.h"

namespace hullcast::server {
namespace {

using test::ScriptedResponse;

// A stream with none of the client's manners.
class BareStream {
 public:
  explicit BareStream(
      const client::Options& options,
      const std::string& path = client::RawPipeline::PathOf(ScriptedRequest()))
      : stream_(*client::Channel::Create(options, client::Replicas::kAny),
                path) {}

  void Send(const std::string& bytes) {
    while (!stream_.can_write() && !stream_.outcome().has_value()) {
      stream_.Poll(Clock::now() + 1s);
    }
    const grpc::Slice slice(bytes);
    if (stream_.can_write()) stream_.Write({&slice, 1});
  }
  void Send(const ScriptedRequest& request) {
    Send(request.SerializeAsString());
  }

  bool AwaitAnswer(size_t count = 1) {
    while (stream_.received().size() < count &&
           !stream_.outcome().has_value() && stream_.Poll(Clock::now() + 30s)) {
    }
    return stream_.received().size() >= count;
  }

  absl::Status AwaitEnd() {
    while (!stream_.outcome().has_value() && stream_.Poll(Clock::now() + 30s)) {
    }
    return stream_.outcome().value_or(absl::UnknownError("it never ended"));
  }

  std::vector<uint64_t> AnsweredIds() {
    std::vector<uint64_t> ids;
    for (grpc::ByteBuffer& bytes : stream_.received()) {
      ScriptedResponse response;
      EXPECT_TRUE(Parse(bytes, response).ok() && !response.has_error());
      ids.push_back(response.id());
    }
    return ids;
  }

 private:
  client::ByteStream stream_;
};

TEST_F(Transport, AnswersBatchesOfEverySize) {
  const client::Client client = Start();
  for (const size_t size : {0, 1, 63, 65, 30'000, 40'000, 5'000'000}) {
    std::string queries(size, 'a');
    for (size_t i = 0; i < size; ++i) {
      queries[i] = static_cast<char>('a' + i % 23);
    }
    ASSERT_OK_AND_ASSIGN(const auto response, client.Call(Ask(queries, size)));
    EXPECT_EQ(response.id(), size);
    EXPECT_TRUE(response.packed() == queries) << size;
  }
}

TEST_F(Transport, KeepsRequestOrderWhenLaterOnesFinishFirst) {
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask("#", 1));
  pipeline.Send(Ask(Large('b'), 2));
  pipeline.Send(Ask("c", 3));
  ASSERT_TRUE(Eventually([&] { return script_.highest_id == 3; }));
  EXPECT_FALSE(pipeline.WaitUntil(Clock::now() + 20ms));
  script_.gate_open = true;
  for (const uint64_t id : {1, 2, 3}) EXPECT_EQ(pipeline.Receive()->id(), id);
}

TEST_F(Transport, SharesOneBatchAmongTheWorkers) {
  options_.workers = 3;
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask(Large('#')));
  EXPECT_TRUE(Eventually([&] { return script_.waiting == 3; }));
  script_.gate_open = true;
  EXPECT_OK(pipeline.Receive());
}

TEST_F(Transport, ASlowQueryHoldsUpNoOtherStream) {
  const client::Client client = Start();
  auto slow = client.OpenPipeline<ScriptedRequest>();
  slow.Send(Ask("####"));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == options_.workers; }));
  EXPECT_OK(client.Call(Ask("a")));
  EXPECT_OK(client.Call(Ask(Large('a'))));
}

TEST_F(Transport, ABadRequestFailsAlone) {
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  ScriptedRequest lost = Ask("a");
  lost.set_map("no\nsuch" + Large('x'));
  pipeline.Send(Ask(Large('a') + "!!" + Large('!')));
  pipeline.Send(lost);
  pipeline.Send(Ask(std::string(v1::LIMIT_REQUEST_BYTES, 'a')));
  pipeline.Send(Ask("ok"));
  EXPECT_EQ(pipeline.Receive().status(),
            Invalid("packed[100000]: told to fail"));
  EXPECT_TRUE(FailsWith(pipeline.Receive(),
                        R"(NOT_FOUND: map: none is named "no\x0asuch)"));
  EXPECT_TRUE(FailsWith(pipeline.Receive(), "the limit is 16777216"));
  EXPECT_EQ(pipeline.Receive()->packed(), "ok");
  EXPECT_TRUE(FailsWith(pipeline.Receive(), "FAILED_PRECONDITION"));
}

TEST_F(Transport, ABadUnaryRequestFailsAlone) {
  auto pipeline = Start().OpenPipeline<v1::GetSegmentsRequest>();
  for (const char* map : {"first", "second"}) {
    v1::GetSegmentsRequest request;
    request.set_map(map);
    pipeline.Send(request);
  }
  EXPECT_TRUE(FailsWith(pipeline.Receive(), "first"));
  EXPECT_TRUE(FailsWith(pipeline.Receive(), "second"));
}

TEST_F(Transport, GarbageEndsTheStreamAfterEarlierAnswers) {
  Start();
  for (const std::string& garbage : {std::string("\xff\xff"), Large('\xff')}) {
    BareStream stream(client_options_);
    stream.Send(Ask(Large('a'), 1));
    stream.Send(garbage);
    stream.Send(Ask("a", 3));
    EXPECT_EQ(stream.AwaitEnd(),
              Invalid("the bytes sent are not a TargetScanRequest"));
    EXPECT_EQ(stream.AnsweredIds(), std::vector<uint64_t>{1});
  }
}

TEST_F(Transport, ATimeoutStopsTheWorkAndTheStreamGoesOn) {
  const client::Client client = Start();
  ScriptedRequest stale = Ask("#");
  stale.set_timeout_us(2000);
  EXPECT_TRUE(FailsWith(client.Call(stale), "DEADLINE_EXCEEDED: timeout_us"));
  ScriptedRequest patient = Ask("a");
  patient.set_timeout_us(UINT64_MAX);
  EXPECT_OK(client.Call(patient));
}

// It is tried where it arrives, and then times out before a worker is free.
TEST_F(Transport, ARequestThatTimesOutInTheQueueKeepsItsId) {
  options_.workers = 1;
  const auto pipeline = Start().OpenRawPipeline(ScriptedRequest());
  pipeline->Send(Ask("#", 1));
  ASSERT_TRUE(Eventually([&] { return script_.highest_id == 1; }));
  ScriptedRequest stale = Ask("#", 2);
  stale.set_timeout_us(20'000);
  pipeline->Send(stale);
  EXPECT_FALSE(pipeline->WaitUntil(Clock::now() + 100ms));
  script_.gate_open = true;

  ScriptedResponse response;
  EXPECT_OK(pipeline->Receive(response));
  EXPECT_OK(pipeline->Receive(response));
  EXPECT_EQ(response.error().code(), grpc::DEADLINE_EXCEEDED);
  EXPECT_EQ(response.id(), 2);
}

TEST_F(Transport, DropsTheWorkOfAClientThatLeft) {
  const client::Client client = Start();
  {
    auto pipeline = client.OpenPipeline<ScriptedRequest>();
    for (int i = 0; i < 4; ++i) pipeline.Send(Ask(Large('#')));
    ASSERT_TRUE(Eventually([&] { return script_.waiting == 2; }));
  }
  EXPECT_OK(client.Call(Ask(Large('a'))));
  EXPECT_TRUE(Eventually([&] { return script_.waiting == 0; }));
}

TEST_F(Transport, StopsReadingWhenTheWindowIsFull) {
  options_.limits.window_requests = 5;
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  for (uint64_t id = 1; id <= 50; ++id) {
    pipeline.Send(Ask(id == 1 ? "#" : "a", id));
  }
  ASSERT_TRUE(Eventually([&] { return script_.highest_id == 5; }));
  EXPECT_FALSE(pipeline.WaitUntil(Clock::now() + 50ms));
  EXPECT_EQ(script_.highest_id, 5);
  script_.gate_open = true;
  for (uint64_t id = 1; id <= 50; ++id) EXPECT_EQ(pipeline.Receive()->id(), id);
}

TEST_F(Transport, SendingFarAheadOfReceivingDoesNotDeadlock) {
  auto pipeline = Start().OpenPipeline<ScriptedRequest>();
  for (uint64_t id = 0; id < 600; ++id) pipeline.Send(Ask(Large('a'), id));
  for (uint64_t id = 0; id < 600; ++id) ASSERT_EQ(pipeline.Receive()->id(), id);
}

TEST_F(Transport, RefusesLargeRequestsWhenMemoryIsShortAndAnswersSmallOnes) {
  options_.limits.queued_bytes = 350'000;
  const client::Client client = Start();
  auto hog = client.OpenPipeline<ScriptedRequest>();
  hog.Send(Ask("#" + Large('a')));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 1; }));
  EXPECT_TRUE(
      FailsWith(client.Call(Ask(Large('a'))), "limit of 350000 queued bytes"));
  EXPECT_OK(client.Call(Ask("a")));
  script_.gate_open = true;
  EXPECT_OK(hog.Receive());
  EXPECT_OK(client.Call(Ask(Large('a'))));
}

// The requests wait behind one that has the stream's only worker.
TEST_F(Transport, RefusesWhatDoesNotFitAsItArrives) {
  options_.workers = 1;
  options_.limits.queued_bytes = 350'000;
  const auto pipeline = Start().OpenRawPipeline(ScriptedRequest());
  pipeline->Send(Ask("#", 1));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 1; }));
  // Each fits alone. Were they all kept, their stream's window would fill.
  for (uint64_t id = 2; id <= 20; ++id) pipeline->Send(Ask(Large('a'), id));
  pipeline->Send(Ask("a", 21));
  ASSERT_TRUE(Eventually([&] { return script_.highest_id == 21; }));
  script_.gate_open = true;

  for (uint64_t id = 1; id <= 21; ++id) {
    ScriptedResponse response;
    ASSERT_OK(pipeline->Receive(response));
    EXPECT_EQ(response.id(), id);
    if (id > 4 && id < 21) {
      EXPECT_EQ(response.error().code(), grpc::RESOURCE_EXHAUSTED);
    }
  }
}

TEST_F(Transport, CountsUnknownFieldsOnceOthersHaveUsedTheAllowance) {
  options_.limits.uncounted_bytes = 30'000;
  options_.limits.parsed_bytes = 500'000;
  const client::Client client = Start();
  const auto padded = [](const char* queries) {
    ScriptedRequest request = Ask(queries);
    auto& unknown =
        *ScriptedRequest::GetReflection()->MutableUnknownFields(&request);
    for (int i = 0; i < 6000; ++i) unknown.AddVarint(99, 0);
    return request;
  };
  EXPECT_OK(client.Call(padded("a")));
  auto holder = client.OpenPipeline<ScriptedRequest>();
  holder.Send(padded("####"));
  // With both workers in it, it is past being moved, which parses it again.
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 2; }));
  EXPECT_TRUE(FailsWith(client.Call(padded("a")), "too many unknown fields"));
  script_.gate_open = true;
  EXPECT_OK(holder.Receive());
  EXPECT_OK(client.Call(padded("a")));
}

TEST_F(Transport, CountsResultsAsTheyGrow) {
  options_.limits.request_bytes = 4 << 20;
  const client::Client client = Start();
  EXPECT_OK(client.Call(Ask("+a")));
  // It would wait for ever if only finished responses were counted.
  EXPECT_TRUE(FailsWith(client.Call(Ask("++++++++#")), "for one request"));
}

TEST_F(Transport, CancelsAClientThatNeverReadsWhenMemoryIsShort) {
  options_.limits.queued_bytes = 30 << 20;
  options_.limits.stalled_write = 40ms;
  options_.limits.slowest_read_per_second = 100 << 20;
  Start();
  BareStream deaf(client_options_);
  for (int i = 0; i < 100; ++i) deaf.Send(Ask("*"));
  std::this_thread::sleep_for(1s);
  EXPECT_TRUE(FailsWith(deaf.AwaitEnd(), "CANCELLED"));
}

// Its gRPC buffers several responses, so writes stand still for long spells.
TEST_F(Transport, KeepsAClientThatReadsSlowlyWhenMemoryIsShort) {
  options_.limits.queued_bytes = 30 << 20;
  options_.limits.stalled_write = 8ms;
  Start();
  BareStream slow(client_options_);
  for (int i = 0; i < 30; ++i) slow.Send(Ask("*"));
  for (size_t count = 1; count <= 30; ++count) {
    ASSERT_TRUE(slow.AwaitAnswer(count));
    if (count < 12) std::this_thread::sleep_for(50ms);
  }
}

// How long a write of 16 MiB lasts before it counts as stalled, in seconds.
int SecondsUntilStalled(int64_t acknowledged_per_second) {
  const Limits limits;
  StallDetector detector(limits);
  const Clock::time_point start = Clock::now();
  detector.WriteBegan(16 << 20, start);
  int second = 0;
  while (!detector.Stalled(start + second * 1s,
                           [&] { return second * acknowledged_per_second; })) {
    ++second;
  }
  return second;
}

TEST(StallDetector, WaitsForASlowLinkAndNotForASilentOne) {
  EXPECT_EQ(SecondsUntilStalled(0), 10);
  EXPECT_EQ(SecondsUntilStalled(20), 10);
  // Time enough at the slowest allowed rate, which is 256 s, and no more.
  EXPECT_NEAR(SecondsUntilStalled(100'000), 268, 3);
}

TEST_F(Transport, FindsWhatTcpHasDeliveredToAPeer) {
  const client::Client client = Start();
  // Both ends are in this process, so the server is a peer too.
  const std::string peer = "ipv4:" + client_options_.server;
  ASSERT_OK(client.Call(Ask(Large('a'))));
  EXPECT_GE(BytesAcknowledgedBy(peer), 100'000);
  EXPECT_EQ(BytesAcknowledgedBy("ipv4:127.0.0.1:1"), 0);
}

TEST(ChooseToShed, SparesBotsAndTheLargeRequestsThatAreFurthestOn) {
  const Clock::time_point now = Clock::now();
  std::vector<Call::Receiver> receivers = {
      {.since = now - 1ms},
      {.since = now - 30ms, .has_work = true},
      {.since = now - 40ms, .sends_small = true},
      {.since = now - 200ms},
      {.since = now - 300ms},
      {.since = now - 400ms},
      {.since = now - 500ms, .sends_small = true},
      {.since = now - 600ms, .sends_small = true}};
  const auto ages = [&](Pressure pressure) {
    std::vector<int64_t> chosen;
    for (const Call::Receiver& each : ChooseToShed(receivers, pressure, now)) {
      chosen.push_back((now - each.since) / 1ms);
    }
    return chosen;
  };
  EXPECT_EQ(ages(Pressure::kHigh), (std::vector<int64_t>{200, 300}));
  EXPECT_EQ(ages(Pressure::kCritical), (std::vector<int64_t>{200, 300, 600}));
  receivers.back().shed = true;
  EXPECT_TRUE(ages(Pressure::kCritical).empty());
}

TEST_F(Transport, TurnsAwayStreamsPastTheLimit) {
  options_.limits.streams = 1;
  const client::Client client = Start();
  EXPECT_OK(client.Call(Ask("a")));
  auto extra = client.OpenPipeline<ScriptedRequest>();
  extra.Send(Ask("a"));
  EXPECT_TRUE(FailsWith(extra.Receive(), "limit of 1 open streams"));
  EXPECT_OK(client::CheckHealth(client_options_));
  EXPECT_OK(client.Call(Ask("a")));
}

TEST_F(Transport, WatchersOfHealthLockNobodyOut) {
  options_.limits.streams = 1;
  server_ = StartServer();
  server_->Serve(OneMap(1));
  BareStream watcher(client_options_, "/grpc.health.v1.Health/Watch");
  watcher.Send("");
  ASSERT_TRUE(watcher.AwaitAnswer());
  EXPECT_TRUE(FailsWith(
      BareStream(client_options_, "/grpc.health.v1.Health/Watch").AwaitEnd(),
      "limit of 1 open streams"));
  EXPECT_OK(client::Client::Connect(client_options_)->Call(Ask("a")));
}

TEST_F(Transport, IsNotServingUntilItHasMaps) {
  server_ = StartServer();
  EXPECT_TRUE(FailsWith(client::CheckHealth(client_options_), "NOT_SERVING"));
  EXPECT_TRUE(FailsWith(BareStream(client_options_).AwaitEnd(),
                        "UNAVAILABLE: the server is loading"));

  const std::jthread loader([&] {
    std::this_thread::sleep_for(30ms);
    server_->Serve(OneMap(1));
  });
  EXPECT_OK(client::Client::Connect(client_options_)->Call(Ask("a")));
  EXPECT_OK(client::CheckHealth(client_options_));
}

TEST_F(Transport, ARequestKeepsTheMapsThatItArrivedTo) {
  const client::Client client = Start();
  auto pipeline = client.OpenPipeline<ScriptedRequest>();
  pipeline.Send(Ask("#"));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 1; }));
  server_->Serve(OneMap(2));
  pipeline.Send(Ask("a"));
  script_.gate_open = true;
  EXPECT_EQ(pipeline.Receive()->map_hash(), 1);
  EXPECT_EQ(pipeline.Receive()->map_hash(), 2);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(client.Call(v1::ListMapsRequest())->maps(0).hash(), 2);
  }
}

TEST_F(Transport, AReloadSetsTheOutlineCachesLimitAgain) {
  Start();
  const auto engine = std::make_shared<const Engine>(*Engine::Open({}));
  engine->LimitOutlineCache(0);
  server_->Serve(engine);
  const LoadedMap& arena = **engine->Find("arena");
  const bezier::Cubic outwards = {{{0, 0}, {1e3, 0}, {2e3, 0}, {1e4, 0}}};
  // A band is cached once it has been used enough.
  EXPECT_TRUE(Eventually([&] {
    Budget budget;
    bezier::Result result;
    EXPECT_OK(CheckQuery::Make(arena, {.heights = bezier::Band{1, 50}}, budget)
                  .value()
                  .Run({outwards}, {&result, 1}, budget));
    return arena.outlines->bytes() > 0;
  }));
}

TEST_F(Transport, ShuttingDownAnswersWhatWasAccepted) {
  Start();
  BareStream busy(client_options_);
  BareStream idle(client_options_);
  busy.Send(Ask("#", 1));
  busy.Send(Ask("a", 2));
  idle.Send(Ask("a"));
  ASSERT_TRUE(Eventually([&] { return script_.highest_id == 2; }));

  const std::jthread stopper([&] { server_ = nullptr; });
  EXPECT_TRUE(
      FailsWith(idle.AwaitEnd(), "UNAVAILABLE: the server is shutting down"));
  EXPECT_TRUE(FailsWith(client::CheckHealth(client_options_), "NOT_SERVING"));
  busy.Send(Ask("a", 3));
  script_.gate_open = true;
  EXPECT_TRUE(
      FailsWith(busy.AwaitEnd(), "UNAVAILABLE: the server is shutting down"));
  EXPECT_EQ(busy.AnsweredIds(), (std::vector<uint64_t>{1, 2}));
}

TEST_F(Transport, ShuttingDownGivesUpAfterTheGrace) {
  options_.grace = 10ms;
  Start();
  BareStream stuck(client_options_);
  stuck.Send(Ask("#"));
  ASSERT_TRUE(Eventually([&] { return script_.waiting == 1; }));
  server_ = nullptr;
  EXPECT_EQ(script_.waiting, 0);
  EXPECT_FALSE(stuck.AwaitEnd().ok());
}

TEST_F(Transport, APortInUseIsAnError) {
  Start();
  options_.listen = server_->address();
  EXPECT_TRUE(FailsWith(Server::Start(options_, {}), "the port is in use"));
}

TEST(Engine, NeedsNoThreadOfItsOwn) {
  const test::NoMoreThreads no_more;
  const auto maps = Engine::Open({.paths = {}, .threads = 2});
  ASSERT_OK(maps);
  EXPECT_OK(maps->Find("arena"));
}

}  // namespace
}  // namespace hullcast::server
