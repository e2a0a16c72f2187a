#include "core/scan/scene.h"

#include <algorithm>
#include <array>

#include "core/base/status.h"

namespace hullcast::scan {

absl::StatusOr<uint32_t> Scene::IndexOf(uint32_t id,
                                        absl::string_view field) const {
  const auto found = index_by_id_.find(id);
  if (found != index_by_id_.end()) return found->second;
  return Invalid(field, " is ", id, ", and no unit has that id");
}

absl::StatusOr<View> Scene::Resolve(const Scan& scan) const {
  View view;
  if (scan.observer) {
    HULLCAST_ASSIGN_OR_RETURN(view.observer,
                              IndexOf(*scan.observer, "observer"));
  } else if (!scan.look_from) {
    return Invalid("observer is missing, and so is a point to look from");
  }
  HULLCAST_ASSIGN_OR_RETURN(view.target, IndexOf(scan.target, "target"));
  if (scan.observer) view = Pair(view.observer, view.target);
  HULLCAST_RETURN_IF_ERROR(
      scan.look_from ? CheckLookFrom(*scan.look_from)
                     : Prefixed(CheckHasEye(view.observer), "observer: "));
  view.look_from = scan.look_from;
  return view;
}

absl::Status Scene::Run(const Settings& settings, absl::Span<const Scan> scans,
                        absl::Span<Result> results, Budget& budget,
                        ListName list) const {
  HULLCAST_RETURN_IF_ERROR(CheckResultCount(scans.size(), results.size()));
  std::array<View, kViewsPerGroup> views;
  for (size_t first = 0; first < scans.size(); first += views.size()) {
    const size_t count = std::min(views.size(), scans.size() - first);
    for (size_t i = 0; i < count; ++i) {
      const absl::StatusOr<View> view = Resolve(scans[first + i]);
      if (!view.ok()) return list.InField(first + i, view.status());
      views[i] = *view;
    }
    HULLCAST_RETURN_IF_ERROR(Cast(settings, {views.data(), count},
                                  results.subspan(first, count), budget));
  }
  return absl::OkStatus();
}

}  // namespace hullcast::scan
