#include "tests/fuzz/message_mutator.h"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/reflection.h"

// libFuzzer's own mutations, which know the values that the code compares with.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace hullcast::fuzz {
namespace {

using Field = google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

template <typename T>
void AppendBytes(T value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// The messages that `field` holds.
std::vector<Message*> Children(Message& message, const Field* field) {
  const Reflection& access = *message.GetReflection();
  std::vector<Message*> children;
  if (field->message_type() == nullptr) return children;
  if (field->is_repeated()) {
    for (int i = 0; i < access.FieldSize(message, field); ++i) {
      children.push_back(access.MutableRepeatedMessage(&message, field, i));
    }
  } else if (access.HasField(message, field)) {
    children.push_back(access.MutableMessage(&message, field));
  }
  return children;
}

// A packed record is a query's numbers, in the order declared.
void Flatten(Message& query, std::string& packed) {
  const Reflection& access = *query.GetReflection();
  for (int i = 0; i < query.GetDescriptor()->field_count(); ++i) {
    const Field* field = query.GetDescriptor()->field(i);
    for (Message* child : Children(query, field)) Flatten(*child, packed);
    if (field->is_repeated() ||
        (field->has_presence() && !access.HasField(query, field))) {
      continue;
    }
    if (field->cpp_type() == Field::CPPTYPE_FLOAT) {
      AppendBytes(access.GetFloat(query, field), packed);
    } else if (field->cpp_type() == Field::CPPTYPE_DOUBLE) {
      AppendBytes(access.GetDouble(query, field), packed);
    } else if (field->cpp_type() == Field::CPPTYPE_UINT32) {
      AppendBytes(access.GetUInt32(query, field), packed);
    }
  }
}

// Every request declares `packed` straight after the list that it replaces.
void Pack(Message& request) {
  const Field* packed = request.GetDescriptor()->FindFieldByName("packed");
  if (packed == nullptr) return;
  const Field* list = request.GetDescriptor()->field(packed->index() - 1);
  std::string bytes;
  for (Message* query : Children(request, list)) Flatten(*query, bytes);
  request.GetReflection()->ClearField(&request, list);
  request.GetReflection()->SetString(&request, packed, std::move(bytes));
}

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  bool OneIn(int n) { return Below(n) == 0; }

  void Change(Message& message) {
    const int count = message.GetDescriptor()->field_count();
    if (count == 0) return;
    const Field* field = message.GetDescriptor()->field(Below(count));
    if (OneIn(12)) {
      message.GetReflection()->ClearField(&message, field);
    } else if (field->message_type() != nullptr) {
      ChangeChild(message, field);
    } else {
      ChangeValue(message, field);
    }
  }

 private:
  int Below(size_t n) { return static_cast<int>(random_() % n); }

  void ChangeChild(Message& message, const Field* field) {
    const Reflection& access = *message.GetReflection();
    const std::vector<Message*> children = Children(message, field);
    if (children.empty()) {
      Message& child = field->is_repeated()
                           ? *access.AddMessage(&message, field)
                           : *access.MutableMessage(&message, field);
      for (int i = Below(8); i > 0; --i) Change(child);
      return;
    }
    const int index = Below(children.size());
    if (!field->is_repeated() || !OneIn(4)) {
      Change(*children[index]);
    } else if (OneIn(2)) {
      access.SwapElements(&message, field, index, Below(children.size()));
      access.RemoveLast(&message, field);
    } else {
      // Enough copies, now and then, to fill the vector lanes.
      for (int copies = OneIn(8) ? 20 : 1; copies > 0; --copies) {
        Message& copy = *access.AddMessage(&message, field);
        copy.CopyFrom(*children[index]);
        Change(copy);
      }
    }
  }

  void ChangeValue(Message& message, const Field* field) {
    const auto change = [&]<typename T, typename Set>(
                            T (Reflection::*get)(const Message&, const Field*)
                                const,
                            Set set) {
      const Reflection& access = *message.GetReflection();
      if (!field->is_repeated()) {
        (access.*set)(&message, field, Changed((access.*get)(message, field)));
        return;
      }
      const auto list = access.GetMutableRepeatedFieldRef<T>(&message, field);
      const int index = Below(list.size() + 1);
      if (index == list.size()) list.Add(T{});
      list.Set(index, Changed(list.Get(index)));
    };
    switch (field->cpp_type()) {
      case Field::CPPTYPE_BOOL:
        return change(&Reflection::GetBool, &Reflection::SetBool);
      case Field::CPPTYPE_ENUM:
        return change(&Reflection::GetEnumValue, &Reflection::SetEnumValue);
      case Field::CPPTYPE_INT32:
        return change(&Reflection::GetInt32, &Reflection::SetInt32);
      case Field::CPPTYPE_INT64:
        return change(&Reflection::GetInt64, &Reflection::SetInt64);
      case Field::CPPTYPE_UINT32:
        return change(&Reflection::GetUInt32, &Reflection::SetUInt32);
      case Field::CPPTYPE_UINT64:
        return change(&Reflection::GetUInt64, &Reflection::SetUInt64);
      case Field::CPPTYPE_FLOAT:
        return change(&Reflection::GetFloat, &Reflection::SetFloat);
      case Field::CPPTYPE_DOUBLE:
        return change(&Reflection::GetDouble, &Reflection::SetDouble);
      default:
        return change(&Reflection::GetString, &Reflection::SetString);
    }
  }

  static bool Changed(bool value) { return !value; }

  static std::string Changed(std::string text) {
    const size_t size = text.size();
    text.resize(size + 8);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size,
                                 text.size()));
    return text;
  }

  template <typename T>
  T Changed(T value) {
    using Limits = std::numeric_limits<T>;
    if (OneIn(4)) {
      LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(&value), sizeof value,
                       sizeof value);
      return value;
    }
    if constexpr (std::is_integral_v<T>) {
      return OneIn(10) ? Limits::max() : Below(OneIn(2) ? 6 : 70);
    } else {
      // Whole numbers, and their neighbours, lie on the maps' walls.
      const std::array choices = {
          T{0},
          -value,
          value * 2,
          value / 2,
          value + (Below(3) - 1),
          static_cast<T>(Below(64)),
          static_cast<T>(8 * (Below(256) - 128)),
          std::nextafter(value, OneIn(2) ? Limits::max() : Limits::lowest()),
          std::ldexp(T{1}, Below(60) - 30),
          std::ldexp(T{1}, Below(2 * Limits::max_exponent + Limits::digits) -
                               Limits::max_exponent - Limits::digits),
          OneIn(2) ? T{1e9} : Limits::denorm_min(),
          OneIn(2) ? Limits::infinity() : Limits::quiet_NaN()};
      return choices[Below(choices.size())];
    }
  }

  std::minstd_rand random_;
};

}  // namespace

void Mutate(Message& request, unsigned seed) {
  Mutator mutator(seed);
  if (mutator.OneIn(50)) {
    Pack(request);
  } else {
    mutator.Change(request);
  }
}

}  // namespace hullcast::fuzz
