// Reads the files that the server's and the client's security flags name.

#ifndef HULLCAST_CORE_BASE_SECRETS_H_
#define HULLCAST_CORE_BASE_SECRETS_H_

#include <string>

#include "absl/status/statusor.h"

namespace hullcast {

// The text of a PEM file, or nothing if `path` is empty.
absl::StatusOr<std::string> ReadPem(const std::string& path);

// A bearer token, without the white space around it. No error quotes it.
absl::StatusOr<std::string> ReadToken(const std::string& path);

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_SECRETS_H_
