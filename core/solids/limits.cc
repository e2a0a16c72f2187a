#include "core/solids/limits.h"

#include "core/base/status.h"

namespace hullcast::solids {
namespace {

constexpr absl::string_view kAxisSuffixes[] = {".x", ".y", ".z"};

absl::Status OutOfRange(float value, absl::string_view field) {
  if (!std::isfinite(value)) {
    return Invalid(field, " is ", value, "; it must be finite");
  }
  return Invalid(field, " is ", value, "; the limit for its magnitude is ",
                 kMaxMagnitude);
}

}  // namespace

absl::Status CheckVector(Vec3f value, absl::string_view field) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!InRange(value[axis])) {
      return OutOfRange(value[axis], absl::StrCat(field, kAxisSuffixes[axis]));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckNonNegative(float value, absl::string_view field) {
  if (!InRange(value)) return OutOfRange(value, field);
  if (value < 0) {
    return Invalid(field, " is ", value, "; it may not be negative");
  }
  return absl::OkStatus();
}

absl::Status CheckBox(const Box3f& box, absl::string_view field) {
  HULLCAST_RETURN_IF_ERROR(Prefixed(CheckVector(box.mins, ".mins"), field));
  HULLCAST_RETURN_IF_ERROR(Prefixed(CheckVector(box.maxs, ".maxs"), field));
  for (int axis = 0; axis < 3; ++axis) {
    if (box.mins[axis] > box.maxs[axis]) {
      return Invalid(field, " is inside out: mins", kAxisSuffixes[axis],
                     " exceeds maxs", kAxisSuffixes[axis]);
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast::solids
