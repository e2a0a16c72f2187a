// Keeps things that are dear to build, within a limit of memory.

#ifndef HULLCAST_CORE_BASE_LRU_CACHE_H_
#define HULLCAST_CORE_BASE_LRU_CACHE_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/budget.h"

namespace hullcast {

// A Key has operator<. A Value has `size_t bytes() const`. Thread-safe.
//
//  (1) One thread builds each value, with no lock held. Those that want the
//      same one wait, and heed their budgets meanwhile.
//  (2) An interrupted build leaves nothing behind, and the next caller starts
//      again. Any other failure would recur, and is kept like a value.
//  (3) What was used longest ago goes first. A value lives while it is held.
template <typename Key, typename Value>
class LruCache {
 public:
  using Held = absl::StatusOr<std::shared_ptr<const Value>>;
  using Build = absl::FunctionRef<absl::StatusOr<Value>(Budget&)>;

  // Counted for each entry, besides its value.
  static constexpr size_t kBytesPerEntry = 256;

  explicit LruCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // The value for `key`, from `build` if need be. A build has an allowance of
  // its own, and `budget` only interrupts it. So what a query may spend does
  // not depend on what is in the cache.
  Held Get(const Key& key, Budget& budget, Build build) {
    std::unique_lock lock(mutex_);
    while (building_.contains(key)) {
      finished_.wait_for(lock, kPollInterval);
      if (!Poll(budget)) return budget.status();
    }
    if (const auto found = places_.find(key); found != places_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
      return entries_.front().held;
    }
    building_.insert(key);
    lock.unlock();

    const Relay relay(budget);
    Budget own(&relay);
    absl::StatusOr<Value> built = build(own);
    std::optional<Held> held;
    if (built.ok()) {
      held = std::make_shared<const Value>(*std::move(built));
    } else if (budget.status().ok()) {
      held = built.status();
    }

    std::list<Entry> evicted;  // Freed once the lock is let go.
    lock.lock();
    building_.erase(key);
    if (held) Keep(key, *held, evicted);
    lock.unlock();
    finished_.notify_all();
    if (!budget.status().ok()) return budget.status();
    return *held;
  }

  void set_max_bytes(size_t max_bytes) {
    std::list<Entry> evicted;  // Freed once the lock is released.
    const std::lock_guard lock(mutex_);
    max_bytes_ = max_bytes;
    Trim(evicted);
  }

  // Of all that is kept. Never more than the limit.
  size_t bytes() const {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  static constexpr std::chrono::microseconds kPollInterval{100};

  struct Entry {
    Key key;
    Held held;
    size_t bytes;
  };

  using Place = std::list<Entry>::iterator;

  // Passes a caller's interruptions on to its build.
  class Relay final : public Interrupt {
   public:
    explicit Relay(Budget& caller) : caller_(caller) {}

    absl::Status Check() const override {
      return Poll(caller_) ? absl::OkStatus() : caller_.status();
    }

   private:
    Budget& caller_;
  };

  // Spends enough to make `budget` look at its interrupt, and gives it back.
  static bool Poll(Budget& budget) {
    constexpr int64_t kStepsPerPoll = 100'000;
    budget.StartQuery();
    const bool goes_on = budget.Spend(kStepsPerPoll);
    budget.StartQuery();
    return goes_on;
  }

  void Keep(const Key& key, const Held& held, std::list<Entry>& evicted) {
    const size_t bytes = kBytesPerEntry + (held.ok() ? (*held)->bytes() : 0);
    if (bytes > max_bytes_) return;
    entries_.push_front({key, held, bytes});
    places_[key] = entries_.begin();
    bytes_ += bytes;
    Trim(evicted);
  }

  void Trim(std::list<Entry>& evicted) {
    while (bytes_ > max_bytes_) {
      const auto oldest = std::prev(entries_.end());
      bytes_ -= oldest->bytes;
      places_.erase(oldest->key);
      evicted.splice(evicted.end(), entries_, oldest);
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable finished_;
  std::set<Key> building_;
  std::list<Entry> entries_;  // The last used is first.
  std::map<Key, Place> places_;
  size_t bytes_ = 0;
  size_t max_bytes_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_LRU_CACHE_H_
