// Measures what the cell decomposition costs, and what it saves.
//
// Usage: bench-cells MAP CUBICS
//
// CUBICS holds 8 little-endian doubles for each curve. Times are CPU time.

#include <algorithm>
#include <cstring>
#include <ctime>
#include <iostream>
#include <vector>

#include "core/base/status.h"
#include "core/bezier/check.h"
#include "core/bezier/contact_filter.h"
#include "core/maps/catalog.h"
#include "core/maps/files.h"
#include "tests/support/maps.h"

namespace hullcast::bezier {
namespace {

template <typename Work>
double LeastSeconds(int passes, Work work) {
  double least = Rect::kInfinity;
  for (int pass = 0; pass < passes; ++pass) {
    const std::clock_t began = std::clock();
    work();
    least = std::min<double>(least, std::clock() - began);
  }
  return least / CLOCKS_PER_SEC;
}

// The same test of each pair with no culling. Returns how many it took.
size_t TestAllPairs(const Obstacles& map, const Cubic& cubic) {
  const LocalCurve<4> curve(cubic);
  Budget budget;
  for (uint32_t i = 0; i < map.segments().size(); ++i) {
    const Pair<4> pair(curve, map.frame(i), 0);
    const ContactFilter filter(pair, /*wants_time=*/false, /*horizon=*/1,
                               budget);
    if (filter.Test(pair.InFrame(curve.whole)).kind != FilterResult::kMiss) {
      return i + 1;
    }
  }
  return map.segments().size();
}

absl::Status Run(const char* map_path, const char* cubics_path) {
  HULLCAST_ASSIGN_OR_RETURN(const maps::Map loaded, maps::LoadMap(map_path));
  HULLCAST_ASSIGN_OR_RETURN(const auto bytes, maps::ReadFile(cubics_path));
  std::vector<Cubic> cubics(bytes.size() / sizeof(Cubic));
  if (loaded.planar == nullptr || cubics.empty()) {
    return Invalid("it needs a planar map and at least one cubic");
  }
  std::memcpy(cubics.data(), bytes.data(), cubics.size() * sizeof(Cubic));
  const Obstacles& map = *loaded.planar;

  absl::Status status;
  const double build = LeastSeconds(
      1, [&] { status.Update(Obstacles::Make(map.layout()).status()); });

  constexpr int kPasses = 7;
  Checker checker;
  Budget budget;

  std::vector<Result> results(cubics.size());
  const double culled = LeastSeconds(kPasses, [&] {
    status.Update(checker.CheckCubics({&map}, {.report = Report::kVerdict},
                                      cubics, absl::MakeSpan(results), budget));
  });

  Checker single;
  Result result;
  const double walked = LeastSeconds(kPasses, [&] {
    for (const Cubic& cubic : cubics) {
      status.Update(single.Check({&map}, {.report = Report::kVerdict},
                                 {.curves = {Curve(cubic)}}, budget, result));
    }
  });

  const size_t sample = std::min<size_t>(cubics.size(), 100);
  size_t pairs = 0;
  const double all_pairs = LeastSeconds(1, [&] {
    for (size_t i = 0; i < sample; ++i) pairs += TestAllPairs(map, cubics[i]);
  });

  std::cout << "segments=" << map.segments().size()
            << " cells=" << map.cells().cell_count() << " build_s=" << build
            << " ns=" << 1e9 * culled / cubics.size() << " tested="
            << 1.0 * checker.segments_tested() / kPasses / cubics.size()
            << " single_ns=" << 1e9 * walked / cubics.size()
            << " single_tested="
            << 1.0 * single.segments_tested() / kPasses / cubics.size()
            << " all_pairs_ns=" << 1e9 * all_pairs / sample
            << " all_pairs_tested=" << 1.0 * pairs / sample << "\n";
  return status;
}

}  // namespace
}  // namespace hullcast::bezier

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 3 ? hullcast::bezier::Run(argv[1], argv[2])
                : hullcast::Invalid("usage: bench-cells MAP CUBICS");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
