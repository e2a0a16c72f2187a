// A server with a scripted RPC, and the C++ client, together, on loopback.

#ifndef HULLCAST_TESTS_SERVER_TRANSPORT_FIXTURE_H_
#define HULLCAST_TESTS_SERVER_TRANSPORT_FIXTURE_H_

#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "client/client.h"
#include "gtest/gtest.h"
#include "server/service/rpcs.h"
#include "server/transport/server.h"
#include "tests/server/scripted_rpc.h"
#include "tests/support/status.h"

namespace hullcast::server {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using Clock = std::chrono::steady_clock;
using test::Ask;
using test::FailsWith;
using test::ScriptedRequest;

// Too large to be answered where it arrives.
inline std::string Large(char query) { return std::string(100'000, query); }

template <typename Condition>
bool Eventually(const Condition& condition) {
  const auto give_up = Clock::now() + 30s;
  while (!condition() && Clock::now() < give_up) {
    std::this_thread::sleep_for(1ms);
  }
  return Clock::now() < give_up;
}

inline std::shared_ptr<const Engine> OneMap(uint64_t hash) {
  return std::make_shared<const Engine>(
      std::vector<LoadedMap>{{{.hash = hash}, "Only"}});
}

class Transport : public testing::Test {
 protected:
  std::unique_ptr<Server> StartServer() {
    auto server =
        Server::Start(options_, {test::ScriptedRpc(script_), UnaryRpc(ListMaps),
                                 UnaryRpc(GetSegments)});
    EXPECT_OK(server);
    client_options_.server = (*server)->address().ToString();
    return *std::move(server);
  }

  client::Client Start() {
    server_ = StartServer();
    server_->Serve(OneMap(1));
    return *client::Client::Connect(client_options_);
  }

  test::Script script_;
  ServerOptions options_{.listen = *Address::Parse("127.0.0.1:0"),
                         .workers = 2};
  // Refusals are not resent, so that tests see them.
  client::Options client_options_{.overload_timeout = 0ms};
  std::unique_ptr<Server> server_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_TESTS_SERVER_TRANSPORT_FIXTURE_H_
