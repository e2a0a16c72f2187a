#include "client/common/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "core/base/status.h"

namespace hullcast {
namespace {

bool IsHostName(absl::string_view host) {
  return !host.empty() && std::ranges::all_of(host, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-._", c);
  });
}

}  // namespace

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  absl::Status malformed = Invalid("\"", text, "\" is not HOST:PORT");
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos) return malformed;
  Address address{.host = std::string(text.substr(0, colon))};
  if (!absl::SimpleAtoi(text.substr(colon + 1), &address.port) ||
      address.port < 0 || address.port > UINT16_MAX) {
    return malformed;
  }

  const std::string& host = address.host;
  in_addr ipv4{};
  in6_addr ipv6{};
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) {
    address.kind = Kind::kIpv4;
    address.is_loopback = ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET;
  } else if (host.starts_with('[') && host.ends_with(']') &&
             inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(),
                       &ipv6) == 1) {
    address.kind = Kind::kIpv6;
    address.is_loopback = IN6_IS_ADDR_LOOPBACK(&ipv6);
  } else if (IsHostName(host)) {
    address.is_loopback = absl::EqualsIgnoreCase(host, "localhost");
  } else {
    return malformed;
  }
  return address;
}

Address Address::Pinned() const {
  if (kind != Kind::kName || !is_loopback) return *this;
  return {.host = "127.0.0.1",
          .port = port,
          .kind = Kind::kIpv4,
          .is_loopback = true};
}

}  // namespace hullcast
