// `hullcast draw`: an SVG picture of a map, or of a query and its answer.

#ifndef HULLCAST_CLIENT_CLI_DRAW_H_
#define HULLCAST_CLIENT_CLI_DRAW_H_

#include <string>

#include "absl/status/status.h"
#include "client/cli/arguments.h"

namespace hullcast::cli {

std::string DescribeDraw();

// Prints the picture, or nothing at all if it fails.
absl::Status RunDraw(const Arguments& arguments);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_DRAW_H_
