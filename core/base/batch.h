// What every function that answers a batch of inputs has in common.

#ifndef HULLCAST_CORE_BASE_BATCH_H_
#define HULLCAST_CORE_BASE_BATCH_H_

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/budget.h"
#include "core/base/status.h"

namespace hullcast {

// How errors refer to the inputs of a batch. A caller that answers a long list
// in parts says where each part starts.
struct ListName {
  // For an error that starts with a field of input `i`: "arcs[3].start ...".
  absl::Status InField(size_t i, const absl::Status& status) const {
    return Prefixed(status, name, "[", first + i, "].");
  }
  // For any other error: "arcs[3]: ...".
  absl::Status In(size_t i, const absl::Status& status) const {
    return Prefixed(status, name, "[", first + i, "]: ");
  }

  absl::string_view name;
  size_t first = 0;
};

inline absl::Status CheckResultCount(size_t inputs, size_t results) {
  if (inputs == results) return absl::OkStatus();
  return Invalid("results has room for ", results, ", but there are ", inputs,
                 " inputs");
}

// `validate(input)` gives a Status, whose message starts with a field's name.
template <typename List, typename Validate>
absl::Status ValidateAll(const List& inputs, size_t result_count, ListName list,
                         Validate validate) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const absl::Status status = validate(inputs[i]); !status.ok()) {
      return list.InField(i, status);
    }
  }
  return CheckResultCount(inputs.size(), result_count);
}

inline absl::Status CheckLength(absl::string_view list_name, size_t length,
                                size_t limit) {
  if (length <= limit) return absl::OkStatus();
  return OverLimit(list_name, " has ", length, "; the limit is ", limit);
}

// Applies `convert`, which returns a StatusOr, to each of `inputs`.
template <typename List, typename Convert,
          typename Output = std::invoke_result_t<
              Convert, typename List::value_type>::value_type>
absl::StatusOr<std::vector<Output>> ConvertAll(const List& inputs,
                                               ListName list, Budget& budget,
                                               Convert convert) {
  constexpr int kStepsPerInput = 50;
  std::vector<Output> outputs;
  outputs.reserve(inputs.size());
  for (const auto& input : inputs) {
    if (!budget.Spend(kStepsPerInput)) return budget.status();
    absl::StatusOr<Output> output = convert(input);
    if (!output.ok()) return list.InField(outputs.size(), output.status());
    outputs.push_back(*std::move(output));
  }
  return outputs;
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_BATCH_H_
