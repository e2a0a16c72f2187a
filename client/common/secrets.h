// Reads the files that the server's and the client's security flags name.

#ifndef HULLCAST_CLIENT_COMMON_SECRETS_H_
#define HULLCAST_CLIENT_COMMON_SECRETS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hullcast {

// The text of a PEM file, or nothing if `path` is empty.
absl::StatusOr<std::string> ReadPem(const std::string& path);

// The bearer tokens in a file: at least one, each on its own line. White space
// around them and blank lines are ignored. No error quotes a token.
absl::StatusOr<std::vector<std::string>> ReadTokens(const std::string& path);

}  // namespace hullcast

#endif  // HULLCAST_CLIENT_COMMON_SECRETS_H_
