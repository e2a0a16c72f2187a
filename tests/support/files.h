// Files for tests: other people's data, and scratch folders.

#ifndef HULLCAST_TESTS_SUPPORT_FILES_H_
#define HULLCAST_TESTS_SUPPORT_FILES_H_

#include <filesystem>

#include "absl/strings/string_view.h"
#include "gtest/gtest.h"

namespace hullcast::test {

// `relative` within $HULLCAST_DATA, by default ../shared/data.
std::filesystem::path DataPath(const std::filesystem::path& relative);

// The archive of fifty OpenArena maps that `./dev test` fetches from Debian.
std::filesystem::path OpenArenaPath();

// Whether $CI is set. There, no test may skip.
bool InContinuousIntegration();

// A new folder that is removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

  // Writes a file, making its folders, and returns its path.
  std::filesystem::path Write(const std::filesystem::path& relative,
                              absl::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace hullcast::test

// Skips the test if `path` is missing, and says so. In CI it fails instead.
#define HULLCAST_REQUIRE_DATA(path)                               \
  if (!std::filesystem::exists(path)) {                           \
    ASSERT_FALSE(::hullcast::test::InContinuousIntegration())     \
        << (path) << " is missing";                               \
    GTEST_SKIP() << (path) << " is missing: see docs/testing.md"; \
  }

#endif  // HULLCAST_TESTS_SUPPORT_FILES_H_
