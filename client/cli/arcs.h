// How the commands `trace` and `aim` describe a trace.

#ifndef HULLCAST_CLIENT_CLI_ARCS_H_
#define HULLCAST_CLIENT_CLI_ARCS_H_

#include <string>

#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::cli {

// "brush 12 of submodel 1".
std::string Text(const v1::Solid& solid);

// "hit brush 5 after 0.82 s".
std::string Headline(const v1::TraceResult& result);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_ARCS_H_
