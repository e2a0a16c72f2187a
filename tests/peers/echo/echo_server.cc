// The least that a gRPC server can cost: it parses each request and sends a
// response that it was given at the start, on one thread, with no locks.
//
// Usage: peer-echo RPC RESPONSE_FILE

#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <string>

#include "client/common/program.h"
#include "google/protobuf/arena.h"
#include "google/protobuf/message.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/transport/raw_service.h"
#include "server/transport/wire.h"

namespace hullcast::server {
namespace {

namespace pb = google::protobuf;
using Event = std::function<void(bool ok)>;

struct Echo {
  RawService service{kServiceName};
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  const pb::Message* request = nullptr;
  std::unique_ptr<pb::Message> response;
};

// Reads go on while a write is under way. Streams are few, and never freed.
class Stream {
 public:
  explicit Stream(Echo& echo) : echo_(echo) {
    echo.service.Await(0, context_, stream_, *echo.queue, &on_accepted_);
  }

 private:
  void Accepted() {
    new Stream(echo_);
    stream_.Read(&incoming_, &on_read_);
  }

  void Received() {
    pb::ArenaOptions options;
    options.initial_block = arena_block_.data();
    options.initial_block_size = arena_block_.size();
    pb::Arena arena(options);
    if (!Parse(incoming_, *echo_.request->New(&arena)).ok()) std::abort();
    if (owed_++ == 0) Write();
    stream_.Read(&incoming_, &on_read_);
  }

  void Write() {
    stream_.Write(Serialize(*echo_.response, echo_.response->ByteSizeLong()),
                  &on_written_);
  }

  Echo& echo_;
  grpc::ServerContext context_;
  RawStream stream_{&context_};
  grpc::ByteBuffer incoming_;
  std::string arena_block_ = std::string(1 << 20, '\0');
  int owed_ = 0;
  Event on_accepted_ = [this](bool) { Accepted(); };
  Event on_read_ = [this](bool ok) {
    if (ok) Received();
  };
  Event on_written_ = [this](bool ok) {
    if (ok && --owed_ > 0) Write();
  };
};

const pb::Message* Prototype(const std::string& name) {
  return pb::MessageFactory::generated_factory()->GetPrototype(
      pb::DescriptorPool::generated_pool()->FindMessageTypeByName(
          "hullcast.v1." + name));
}

int Main(const std::string& rpc, const char* response_file) {
  TurnOffDeadlockDetection();
  KeepFreedMemory();
  Echo echo;
  echo.service.Add(rpc);
  echo.request = Prototype(rpc + "Request");
  echo.response.reset(Prototype(rpc + "Response")->New());
  std::ifstream file(response_file, std::ios::binary);
  if (!echo.response->ParseFromIstream(&file)) return EXIT_FAILURE;

  int port = 0;
  grpc::ServerBuilder builder;
  builder
      .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
      .RegisterService(&echo.service);
  echo.queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  std::cout << "listening on 127.0.0.1:" << port << "\n" << std::flush;

  new Stream(echo);
  void* tag = nullptr;
  for (bool ok = false; echo.queue->Next(&tag, &ok);) {
    (*static_cast<Event*>(tag))(ok);
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace hullcast::server

int main(int argc, char** argv) {
  return argc == 3 ? hullcast::server::Main(argv[1], argv[2]) : EXIT_FAILURE;
}
