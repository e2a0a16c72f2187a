// Which of two packages the games prefer when both hold a map of one name.

#ifndef HULLCAST_CORE_MAPS_QUAKE_PACKAGE_ORDER_H_
#define HULLCAST_CORE_MAPS_QUAKE_PACKAGE_ORDER_H_

#include <filesystem>
#include <vector>

namespace hullcast::maps::quake {

// Sorts a folder's entries as Quake 3 does: by name in upper case, so that `_`
// follows the letters. The last one wins.
void SortInLoadOrder(std::vector<std::filesystem::path>& entries);

// Whether both are versions of one Unvanquished package, `NAME_VERSION.dpk` or
// `.dpkdir`, and `a` is the higher by Debian's rules: 1.10 > 1.9 > 1.9~rc1. The
// higher version wins in whatever order the two are found.
bool IsNewerVersion(const std::filesystem::path& a,
                    const std::filesystem::path& b);

}  // namespace hullcast::maps::quake

#endif  // HULLCAST_CORE_MAPS_QUAKE_PACKAGE_ORDER_H_
