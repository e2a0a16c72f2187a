// The server's log, on standard error. A message is always one line, whatever
// bytes a file name or a request put into it.

#ifndef HULLCAST_SERVER_LOG_H_
#define HULLCAST_SERVER_LOG_H_

#include "absl/strings/string_view.h"

namespace hullcast::server {

void LogInfo(absl::string_view message);
void LogError(absl::string_view message);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_LOG_H_
