#ifndef HULLCAST_TESTS_FUZZ_REQUIRE_H_
#define HULLCAST_TESTS_FUZZ_REQUIRE_H_

#include <cstdlib>
#include <iostream>

#include "absl/strings/str_cat.h"

namespace hullcast::fuzz {

// Ends the process unless `holds`, so that libFuzzer keeps the input.
template <typename... Parts>
void Require(bool holds, const Parts&... complaint) {
  if (holds) return;
  std::cerr << "Broken promise: " << absl::StrCat(complaint...) << '\n';
  std::abort();
}

}  // namespace hullcast::fuzz

#endif  // HULLCAST_TESTS_FUZZ_REQUIRE_H_
