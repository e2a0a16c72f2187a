// Reads values out of YAML. yaml-cpp reports faults by throwing, and so do
// these; CatchYaml is the one place where that becomes a status.

#ifndef HULLCAST_CORE_MAPS_YAML_H_
#define HULLCAST_CORE_MAPS_YAML_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/status.h"
#include "core/geometry/vec3.h"
#include "yaml-cpp/yaml.h"

namespace hullcast::maps {

// A value and the key that it came under, so that a fault can name both.
class Field {
 public:
  Field(const YAML::Node& node, std::string key);

  // False if it is left out or null.
  explicit operator bool() const { return !node_.IsNull(); }
  bool IsList() const { return node_.IsSequence(); }
  bool IsMap() const { return node_.IsMap(); }
  int line() const { return mark_.line + 1; }

  // Follows merge keys (`<<`).
  Field operator[](const char* key) const;

  std::string Text() const;
  int Int() const;
  int IntIn(int least, int most) const;
  // Finite.
  double Number() const;
  bool Flag() const;
  Vec3i Triple() const;
  // None if it is left out.
  std::vector<Field> Items() const;
  std::vector<std::string> Texts() const;
  // As written, so with any repeats and merge keys.
  std::vector<Field> Keys() const;

  // Sets `value` if this is given.
  void Update(std::optional<int>& value) const;
  void Update(std::string& value) const;

  // Refuses any other key, and any key given twice.
  void AllowOnly(std::initializer_list<absl::string_view> keys) const;

  // Says "line 3: KEY `problem`".
  [[noreturn]] void Refuse(absl::string_view problem) const;

 private:
  YAML::Node node_;
  // Of the value, or of what should have held it.
  YAML::Mark mark_;
  std::string key_;
};

// Runs `read` on the last document of `text`, which may have `most` of them.
absl::Status CatchYaml(absl::string_view text, int most,
                       absl::FunctionRef<void(const Field&)> read);

// The same, for a `read` that returns a value.
template <typename Read, typename Value = std::invoke_result_t<Read, Field>>
absl::StatusOr<Value> ReadYaml(absl::string_view text, int most, Read read) {
  Value value;
  HULLCAST_RETURN_IF_ERROR(
      CatchYaml(text, most, [&](const Field& file) { value = read(file); }));
  return value;
}

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_YAML_H_
