#include "server/transport/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "server/transport/log.h"

namespace hullcast::server {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
// The kernel lowers this to net.core.somaxconn.
constexpr int kBacklog = std::numeric_limits<int>::max();
// Ends a connection whose peer acknowledges no data for this long.
constexpr int kUnacknowledgedMs = 60'000;
// The connection stays queued after a failure, so retrying at once would spin.
constexpr std::chrono::milliseconds kPauseAfterFailure{50};

rlimit DescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

absl::StatusOr<int> ListenOn(const addrinfo& address) {
  const int listening =
      socket(address.ai_family, SOCK_STREAM | kSocketFlags, 0);
  if (listening >= 0) {
    // A restart need not wait for the old connections to time out.
    SetOption(listening, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address.ai_family == AF_INET6) {
      SetOption(listening, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    if (bind(listening, address.ai_addr, address.ai_addrlen) == 0 &&
        listen(listening, kBacklog) == 0) {
      return listening;
    }
  }
  const int error = errno;
  if (listening >= 0) close(listening);
  return absl::UnavailableError(error == EADDRINUSE ? "the port is in use"
                                : error == EADDRNOTAVAIL
                                    ? "the address is not this machine's"
                                    : std::system_category().message(error));
}

in_port_t& PortOf(sockaddr& address) {
  return address.sa_family == AF_INET
             ? reinterpret_cast<sockaddr_in&>(address).sin_port
             : reinterpret_cast<sockaddr_in6&>(address).sin6_port;
}

// Whether both ends of a connection have the same address.
bool IsWithinThisMachine(int connection) {
  sockaddr_storage ours{};
  sockaddr_storage theirs{};
  auto& our_address = reinterpret_cast<sockaddr&>(ours);
  auto& their_address = reinterpret_cast<sockaddr&>(theirs);
  socklen_t size = sizeof ours;
  if (getsockname(connection, &our_address, &size) != 0 ||
      getpeername(connection, &their_address, &size) != 0) {
    return false;
  }
  PortOf(their_address) = PortOf(our_address);
  return std::memcmp(&ours, &theirs, size) == 0;
}

void PauseAfterFailure(int error) {
  static RateLimitedLog log;
  log.Error(absl::StrCat("cannot accept connections for now: ",
                         std::system_category().message(error)));
  std::this_thread::sleep_for(kPauseAfterFailure);
}

}  // namespace

void RaiseDescriptorLimit() {
  rlimit limit = DescriptorLimit();
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(
    const Address& address) {
  std::unique_ptr<Listener> listener(new Listener(address.port));
  const std::string host(
      absl::StripSuffix(absl::StripPrefix(address.Pinned().host, "["), "]"));
  const bool wildcard = host == "0.0.0.0" || host == "::";
  absl::Status status = listener->BindHost(wildcard ? "::" : host.c_str());
  // The machine may have no IPv6.
  if (wildcard && !status.ok()) status = listener->BindHost("0.0.0.0");
  if (!status.ok()) {
    return Prefixed(status, "cannot listen on ", address.ToString(), ": ");
  }
  return listener;
}

absl::Status Listener::BindHost(const char* host) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host, nullptr, &hints, &found);
      error != 0) {
    return absl::UnavailableError(gai_strerror(error));
  }
  absl::Status failure;
  for (addrinfo* each = found; each != nullptr; each = each->ai_next) {
    PortOf(*each->ai_addr) = htons(port_);
    const absl::StatusOr<int> listening = ListenOn(*each);
    failure.Update(listening.status());
    if (!listening.ok()) continue;
    sockets_.push_back(*listening);
    getsockname(*listening, each->ai_addr, &each->ai_addrlen);
    port_ = ntohs(PortOf(*each->ai_addr));
  }
  freeaddrinfo(found);
  return sockets_.empty() ? failure : absl::OkStatus();
}

Listener::~Listener() {
  thread_.request_stop();
  // This wakes the thread from poll().
  for (const int listening : sockets_) shutdown(listening, SHUT_RDWR);
  thread_ = {};
  for (const int listening : sockets_) close(listening);
}

void Listener::Start(Options options) {
  options_ = std::move(options);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Listener::Run(const std::stop_token& stop) const {
  pthread_setname_np(pthread_self(), "hullcast-accept");
  std::vector<pollfd> polled;
  polled.reserve(sockets_.size());
  for (const int listening : sockets_) polled.push_back({listening, POLLIN, 0});
  while (!stop.stop_requested()) {
    if (poll(polled.data(), polled.size(), -1) < 0) {
      if (errno != EINTR) PauseAfterFailure(errno);
      continue;
    }
    for (const pollfd& each : polled) {
      if (each.revents != 0 && !stop.stop_requested()) Accept(each.fd);
    }
  }
}

void Listener::Accept(int listening) const {
  const int connection = accept4(listening, nullptr, nullptr, kSocketFlags);
  if (connection < 0) {
    // These mean that the client gave up first, or that the listener stops.
    if (errno != EAGAIN && errno != ECONNABORTED && errno != EINVAL) {
      PauseAfterFailure(errno);
    }
    return;
  }
  // The kernel hands out the lowest free number, so the highest numbers are a
  // reserve for as long as no connection keeps one.
  const rlim_t limit = DescriptorLimit().rlim_cur;
  const rlim_t reserve =
      std::min<rlim_t>(options_.reserved_descriptors, limit / 2);
  if (std::cmp_greater_equal(connection, limit - reserve)) {
    static RateLimitedLog log;
    log.Error(absl::StrCat("refused a connection: the limit of ", limit,
                           " open files (ulimit -n) is nearly reached"));
    options_.on_refusal();
    close(connection);
    return;
  }
  SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(connection, IPPROTO_TCP, TCP_USER_TIMEOUT, kUnacknowledgedMs);
  // Where BBR is the default, it paces even a connection that has no network to
  // congest, with a timer for each burst. Any process may choose Reno.
  if (IsWithinThisMachine(connection)) {
    constexpr absl::string_view kUnpaced = "reno";
    setsockopt(connection, IPPROTO_TCP, TCP_CONGESTION, kUnpaced.data(),
               kUnpaced.size());
  }
  options_.on_connection(connection);
}

}  // namespace hullcast::server
