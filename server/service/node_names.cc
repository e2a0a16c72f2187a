#include "server/service/node_names.h"

#include <atomic>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/engine/engine.h"
#include "core/maps/node_names.h"
#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Strings lie outside the response's arena, so they have a limit of their own.
constexpr size_t kMaxNameBytes = v1::LIMIT_RESPONSE_BYTES / 2;

class NamingBatch final : public Batch {
 public:
  NamingBatch(std::unique_ptr<Batch> batch, const maps::NodeNames& names,
              Message& response, const Route& results)
      : batch_(std::move(batch)),
        names_(names),
        response_(response),
        results_(results) {}

  size_t size() const override { return batch_->size(); }

  absl::Status Answer(Slice slice, Budget& budget) override {
    HULLCAST_RETURN_IF_ERROR(batch_->Answer(slice, budget));
    for (size_t i = slice.begin; i < slice.end; ++i) {
      NameWithin(*response_.GetReflection()->MutableRepeatedMessage(
                     &response_, results_.field, static_cast<int>(i)),
                 results_.within);
    }
    if (bytes_ <= kMaxNameBytes) return absl::OkStatus();
    return OverLimit("the names of nodes in these results pass the limit of ",
                     kMaxNameBytes, " bytes; send fewer queries, or pack them");
  }

  absl::Status Finish() override { return batch_->Finish(); }

 private:
  void NameWithin(Message& message, const std::vector<Route>& routes) {
    if (message.GetDescriptor() == v1::Solid::descriptor()) {
      Name(static_cast<v1::Solid&>(message));
    }
    const auto& reflection = *message.GetReflection();
    for (const auto& [field, within] : routes) {
      if (field->is_repeated()) {
        for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
          NameWithin(*reflection.MutableRepeatedMessage(&message, field, i),
                     within);
        }
      } else if (reflection.HasField(message, field)) {
        NameWithin(*reflection.MutableMessage(&message, field), within);
      }
    }
  }

  void Name(v1::Solid& solid) {
    const maps::NodeNames::Run* run =
        names_.Find({static_cast<solids::SolidKind>(solid.kind()), solid.id()});
    if (run == nullptr) return;
    const std::string& node = names_.texts[run->node];
    const std::string& material = names_.texts[run->material];
    const size_t bytes = bytes_ += node.size() + material.size();
    if (bytes > kMaxNameBytes) return;
    if (!node.empty()) solid.set_node(node);
    if (!material.empty()) solid.set_material(material);
  }

  const std::unique_ptr<Batch> batch_;
  const maps::NodeNames& names_;
  Message& response_;
  const Route& results_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace

Route RouteToSolids(const FieldDescriptor* field) {
  Route route = {field, {}};
  const Descriptor* type = field->message_type();
  for (int i = 0; type != nullptr && i < type->field_count(); ++i) {
    Route inner = RouteToSolids(type->field(i));
    if (type->field(i)->message_type() == v1::Solid::descriptor() ||
        !inner.within.empty()) {
      route.within.push_back(std::move(inner));
    }
  }
  return route;
}

std::unique_ptr<Batch> WithNodeNames(std::unique_ptr<Batch> batch,
                                     const Engine& engine,
                                     absl::string_view map_name,
                                     Message& response, const Route& results) {
  const absl::StatusOr<const LoadedMap*> map = engine.Find(map_name);
  if (!map.ok() || (*map)->node_names == nullptr) return batch;
  return std::make_unique<NamingBatch>(std::move(batch), *(*map)->node_names,
                                       response, results);
}

}  // namespace hullcast::server
