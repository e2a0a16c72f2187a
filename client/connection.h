#ifndef HULLCAST_CLIENT_CONNECTION_H_
#define HULLCAST_CLIENT_CONNECTION_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

#include "absl/status/statusor.h"
#include "client/channel.h"
#include "client/options.h"

namespace hullcast::client {

// Holds the channel that new streams use, and keeps it up to date.
//
// A gRPC channel reads its credentials once, and resolves its name again only
// when a replica disconnects. So every `refresh_period` a background thread
// connects a new channel, which replaces the current one once it is ready.
// Pipelines see that, and move their streams to it. Thread-safe.
class Connection {
 public:
  // Checks the options and reads their files. It connects on first use.
  static absl::StatusOr<std::shared_ptr<Connection>> Open(
      const Options& options, Replicas replicas = Replicas::kServing);

  Connection(Options options, Replicas replicas, Channel first);

  const Options& options() const { return options_; }

  std::shared_ptr<const Channel> channel() const;
  // Takes no lock, so it may be called for every request.
  bool IsCurrent(const Channel& channel) const { return &channel == current_; }

  // Round robin chooses only among replicas that are connected. The first call
  // gives them all a moment to connect, so that the next streams are spread.
  void AwaitReplicas();

  // Replaces the channel at once if the token or a PEM file has changed. A
  // file that is unreadable, as it may be in mid-rotation, changes nothing.
  void ReloadSecrets();

 private:
  void Publish(Channel channel);
  void Maintain(const std::stop_token& stop);

  const Options options_;
  const Replicas replicas_;
  std::once_flag awaited_;
  std::mutex reload_mutex_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Channel> channel_;  // Guarded by `mutex_`.
  std::atomic<const Channel*> current_;     // The same channel.
  std::jthread maintainer_;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_CONNECTION_H_
