#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <string>

namespace hullcast::test {
namespace {

namespace fs = std::filesystem;

fs::path EnvironmentOr(const char* name, const fs::path& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

}  // namespace

fs::path DataPath(const fs::path& relative) {
  return fs::absolute(EnvironmentOr("HULLCAST_DATA", "../shared/data") /
                      relative);
}

fs::path OpenArenaPath() {
  return EnvironmentOr("XDG_CACHE_HOME", EnvironmentOr("HOME", "") / ".cache") /
         "hullcast/pak1-maps.pk3";
}

bool InContinuousIntegration() { return std::getenv("CI") != nullptr; }

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "hullcast-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) std::abort();
  path_ = name;
}

ScratchFolder::~ScratchFolder() { fs::remove_all(path_); }

fs::path ScratchFolder::Write(const fs::path& relative,
                              absl::string_view bytes) const {
  fs::path file = path_ / relative;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace hullcast::test
