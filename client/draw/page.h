#ifndef HULLCAST_CLIENT_DRAW_PAGE_H_
#define HULLCAST_CLIENT_DRAW_PAGE_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "client/draw/panel.h"

namespace hullcast::draw {

struct Heading {
  std::string title;
  std::vector<std::string> lines{};
};

// A standalone SVG document: the heading, the panels in a row, and their
// legend.
std::string Page(const Heading& heading, absl::Span<const Panel> panels);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_PAGE_H_
