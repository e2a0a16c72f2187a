#include "client/cli/local_backend.h"

#include <deque>
#include <string>
#include <utility>

#include "absl/strings/strip.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

using google::protobuf::Message;
using server::LocalService;

class LocalPipeline final : public client::RawPipeline {
 public:
  LocalPipeline(std::shared_ptr<LocalService> service, const Message& prototype)
      : service_(std::move(service)),
        rpc_(*service_->FindRpc(
            absl::StripSuffix(prototype.GetDescriptor()->name(), "Request"))) {}

  void Send(const Message& request) override {
    entries_.emplace_back(*service_, rpc_, request);
  }

  absl::Status Receive(Message& response) override {
    const auto answer = entries_.front().call.Wait();
    entries_.pop_front();
    HULLCAST_RETURN_IF_ERROR(answer.status());
    return response.ParseFromString(answer->Join())
               ? absl::OkStatus()
               : absl::InternalError("the response cannot be parsed");
  }

  bool WaitUntil(std::chrono::steady_clock::time_point deadline) override {
    return entries_.empty() || entries_.front().call.WaitUntil(deadline);
  }

  size_t pending() const override { return entries_.size(); }

 private:
  struct Entry {
    Entry(LocalService& service, const server::Rpc& rpc, const Message& request)
        : bytes(request.SerializeAsString()),
          call(service.Start(rpc, {bytes})) {}

    const std::string bytes;
    server::LocalCall call;
  };

  const std::shared_ptr<LocalService> service_;
  const server::Rpc& rpc_;
  std::deque<Entry> entries_;
};

class LocalBackend final : public client::Backend {
 public:
  explicit LocalBackend(std::shared_ptr<LocalService> service)
      : service_(std::move(service)) {}

  absl::Status Call(const Message& request, Message& response) override {
    LocalPipeline pipeline(service_, request);
    pipeline.Send(request);
    return pipeline.Receive(response);
  }

  std::unique_ptr<client::RawPipeline> OpenPipeline(
      const Message& prototype) override {
    return std::make_unique<LocalPipeline>(service_, prototype);
  }

 private:
  const std::shared_ptr<LocalService> service_;
};

}  // namespace

std::shared_ptr<client::Backend> MakeLocalBackend(
    std::shared_ptr<LocalService> service) {
  return std::make_shared<LocalBackend>(std::move(service));
}

}  // namespace hullcast::cli
