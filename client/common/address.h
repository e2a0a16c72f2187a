#ifndef HULLCAST_CLIENT_COMMON_ADDRESS_H_
#define HULLCAST_CLIENT_COMMON_ADDRESS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast {

// A network address as users write it: HOST:PORT, or [IPV6]:PORT.
struct Address {
  enum class Kind { kName, kIpv4, kIpv6 };

  static absl::StatusOr<Address> Parse(absl::string_view text);

  std::string ToString() const { return host + ":" + std::to_string(port); }

  // With "localhost" as 127.0.0.1, so that no resolver gets a say in where
  // loopback traffic goes.
  Address Pinned() const;

  std::string host;  // With its brackets, if it has any.
  int port = 0;
  Kind kind = Kind::kName;
  // Judged from the text alone, since what a name resolves to can change: the
  // only name that counts is "localhost".
  bool is_loopback = false;
};

}  // namespace hullcast

#endif  // HULLCAST_CLIENT_COMMON_ADDRESS_H_
