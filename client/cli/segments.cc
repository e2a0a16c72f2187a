#include <cstdint>
#include <ostream>

#include "client/cli/command.h"
#include "client/cli/text.h"
#include "core/base/text.h"

namespace hullcast::cli {
namespace {

void Print(const v1::GetSegmentsRequest& request,
           const v1::GetSegmentsResponse& response, std::ostream& out) {
  uint32_t number = request.first();
  auto feature = response.features().begin();
  for (const v1::Segment& segment : response.segments()) {
    if (feature != response.features().end() &&
        feature->first_segment() == number) {
      out << "feature " << feature->number()
          << (feature->name().empty() ? "" : ": ") << Printable(feature->name())
          << "\n";
      ++feature;
    }
    out << "  segment " << number++ << ": " << Text(segment.a()) << " to "
        << Text(segment.b()) << "\n";
  }
  out << response.segments_size() << " of " << response.segment_count()
      << " segments\n";
}

}  // namespace

Command SegmentsCommand() {
  return WithPrinter(
      {.name = "segments",
       .summary = "Lists a planar map's segments, by feature.",
       .examples =
           "\n  hullcast segments --map=warehouse --first=8 --count=4\n"},
      Print);
}

}  // namespace hullcast::cli
