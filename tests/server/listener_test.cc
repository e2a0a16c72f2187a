#include "server/transport/listener.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>

#include "gtest/gtest.h"

namespace hullcast::server {
namespace {

TEST(Listener, DoesNotPaceAConnectionWithinThisMachine) {
  std::promise<int> accepted;
  const auto listener = Listener::Bind(*Address::Parse("127.0.0.1:0")).value();
  listener->Start({.on_connection = [&](int fd) { accepted.set_value(fd); },
                   .on_refusal = [] {}});
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(listener->port());
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  ASSERT_EQ(
      connect(client, reinterpret_cast<sockaddr*>(&address), sizeof address),
      0);

  const int connection = accepted.get_future().get();
  std::array<char, 32> name{};
  socklen_t size = name.size() - 1;
  getsockopt(connection, IPPROTO_TCP, TCP_CONGESTION, name.data(), &size);
  EXPECT_STREQ(name.data(), "reno");
  close(connection);
  close(client);
}

}  // namespace
}  // namespace hullcast::server
