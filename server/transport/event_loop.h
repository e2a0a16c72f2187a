// Drives gRPC's asynchronous API: a completion queue, and the calls on it.

#ifndef HULLCAST_SERVER_TRANSPORT_EVENT_LOOP_H_
#define HULLCAST_SERVER_TRANSPORT_EVENT_LOOP_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"
#include "server/scheduler/deadline.h"
#include "server/scheduler/memory_budget.h"
#include "server/transport/raw_service.h"
#include "server/transport/shared_state.h"

namespace hullcast::server {

class Call;

// A completion queue's tag: what to do when its operation completes.
using Event = std::function<void(bool ok)>;

// A completion queue, the thread that drains it, and the calls that use it.
// Only that thread touches those calls, so they need no locks.
class EventLoop {
 public:
  explicit EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue);

  // Requires that the gRPC server has shut down. Waits for the calls to end.
  ~EventLoop();

  // Runs `task` on the loop's thread. Thread-safe.
  void Post(std::function<void()> task);

  // Calls Advance() on every call. Thread-safe.
  void AdvanceAll();

  // Ends the calls that ChooseToShed() picks. Memory may have been freed by the
  // time the loop runs, so it asks `measure` first. Thread-safe.
  void Shed(std::function<Pressure()> measure);

  // The rest is for the loop's own thread.
  grpc::ServerCompletionQueue& queue() { return *queue_; }
  Call& Adopt(std::unique_ptr<Call> call);
  void Destroy(Call& call);

 private:
  void Run();
  void RunPosted();

  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  absl::flat_hash_map<Call*, std::unique_ptr<Call>> calls_;
  bool stopping_ = false;
  std::atomic<bool> shed_posted_ = false;

  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
  grpc::Alarm doorbell_;  // Set while `posted_` holds anything.
  Event on_doorbell_ = [this](bool) { RunPosted(); };

  std::jthread thread_;
};

// One gRPC call. This class keeps gRPC's rules: one read and one write at a
// time, one finish, and no destruction while an operation is under way. A
// subclass decides what to do next, in Step(), which follows every event.
class Call {
 public:
  // A method, and how to make a call of it.
  struct Route {
    RawService* service = nullptr;
    int index = 0;
    std::function<std::unique_ptr<Call>()> make;
  };

  // Keeps a call waiting on `route` until the server shuts down. Call it on
  // the loop's thread.
  static void Listen(const Route& route, EventLoop& loop);

  virtual ~Call();

  // Takes the next step, and destroys the call once it is over.
  void Advance();

  // The input of ChooseToShed(), for a call with a read under way.
  struct Receiver {
    Call* call = nullptr;
    Clock::time_point since;
    bool sends_small = false;  // Its last message was small.
    bool has_work = false;     // It has a request or a response under way.
    bool shed = false;         // It was shed, and its read is about to fail.
  };
  std::optional<Receiver> AsReceiver();

  // Ends the call, which frees what gRPC has received of its next message.
  void Shed();

 protected:
  // `open_calls` counts the calls of its kind.
  Call(SharedState& shared, std::atomic<int>& open_calls)
      : shared_(shared), open_calls_(open_calls) {}

  // `room` is an error if too many calls of this kind are open.
  virtual void OnStart(const absl::Status& room) = 0;
  // Null means that the client will send no more.
  virtual void OnRead(grpc::ByteBuffer* message) = 0;
  virtual void OnWritten() {}
  // The call has ended, by Finish() or because the client went away.
  virtual void OnEnd() {}
  virtual void Step() = 0;
  // Whether other threads will still post to this call.
  virtual bool busy() const { return false; }

  // Requires !reading().
  void Read();
  // Both require !writing().
  void Write(const grpc::ByteBuffer& message);
  void Finish(const absl::Status& status);
  void Cancel();

  bool reading() const { return reading_; }
  Clock::time_point read_began() const { return read_began_; }
  bool writing() const { return writing_; }
  const grpc::ServerContext& context() const { return context_; }
  SharedState& shared() const { return shared_; }
  EventLoop& loop() const { return *loop_; }

 private:
  void Accepted(bool ok);
  void ReadDone(bool ok);
  void WriteDone(bool ok);
  void Ended();

  SharedState& shared_;
  std::atomic<int>& open_calls_;
  const Route* route_ = nullptr;
  EventLoop* loop_ = nullptr;
  grpc::ServerContext context_;
  RawStream stream_{&context_};
  grpc::ByteBuffer incoming_;
  Clock::time_point read_began_;
  bool last_read_small_ = false;

  bool started_ = false;
  bool reading_ = false;
  bool writing_ = false;  // Finishing counts as writing.
  bool closed_ = false;   // Nothing more may be started.
  bool ended_ = false;
  bool shed_ = false;

  Event on_accepted_ = [this](bool ok) { Accepted(ok); };
  Event on_read_ = [this](bool ok) { ReadDone(ok); };
  Event on_written_ = [this](bool ok) { WriteDone(ok); };
  Event on_ended_ = [this](bool) { Ended(); };
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_EVENT_LOOP_H_
