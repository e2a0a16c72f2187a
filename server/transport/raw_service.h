#ifndef HULLCAST_SERVER_TRANSPORT_RAW_SERVICE_H_
#define HULLCAST_SERVER_TRANSPORT_RAW_SERVICE_H_

#include <deque>
#include <string>
#include <utility>

#include "grpcpp/impl/service_type.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/async_stream.h"
#include "grpcpp/support/byte_buffer.h"

namespace hullcast::server {

using RawStream =
    grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// A gRPC service whose every method is a stream of bytes each way, which on
// the wire covers the other kinds too. It stands in for a generated service
// because that parses on the queue's thread, however large the message, and
// reports bytes that do not parse as the end of the stream.
//
// Add() makes the same calls as generated code, and is the project's only use
// of gRPC's internal names. Neither public way fits. Reflection does not list
// the methods of an AsyncGenericService, and a generated raw unary method
// receives its whole request before the server can check the caller's token.
class RawService : public grpc::Service {
 public:
  explicit RawService(std::string name) : name_(std::move(name)) {}

  // Returns the method's index. Call it before the server is built.
  int Add(const std::string& method) {
    const std::string& path = paths_.emplace_back("/" + name_ + "/" + method);
    AddMethod(new grpc::internal::RpcServiceMethod(
        path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    const int index = static_cast<int>(paths_.size()) - 1;
    MarkMethodRaw(index);
    return index;
  }

  // Asks for the next call of method `index`.
  void Await(int index, grpc::ServerContext& context, RawStream& stream,
             grpc::ServerCompletionQueue& queue, void* tag) {
    RequestAsyncBidiStreaming(index, &context, &stream, &queue, &queue, tag);
  }

 private:
  std::string name_;
  std::deque<std::string> paths_;  // gRPC keeps pointers into these.
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_RAW_SERVICE_H_
