// Small sound maps in every format, from which fuzzing and damage start.

#ifndef HULLCAST_TESTS_FUZZ_SAMPLES_H_
#define HULLCAST_TESTS_FUZZ_SAMPLES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace hullcast::fuzz {

// The contents of a map's files.
using Sample = std::vector<std::string>;

struct MapTarget {
  std::string name;
  // The first is loaded, and may lead to the others.
  std::vector<std::string> files;
  std::vector<Sample> samples;
};

// Requires a name that docs/fuzzing.md lists.
MapTarget FindTarget(absl::string_view name);

}  // namespace hullcast::fuzz

#endif  // HULLCAST_TESTS_FUZZ_SAMPLES_H_
