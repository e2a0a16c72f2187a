#ifndef HULLCAST_CORE_MAPS_MESH_DAE_H_
#define HULLCAST_CORE_MAPS_MESH_DAE_H_

#include <string>

#include "absl/status/statusor.h"

namespace hullcast::maps::mesh {

// Returns the DAE document `text` in a form that Assimp reads rightly, or
// refuses it if Assimp would drop or misplace geometry without an error. Deeply
// nested XML can overflow the stack, so call it in a child process.
absl::StatusOr<std::string> PrepareDae(const std::string& text);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_DAE_H_
