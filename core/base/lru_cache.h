#ifndef HULLCAST_CORE_BASE_LRU_CACHE_H_
#define HULLCAST_CORE_BASE_LRU_CACHE_H_

#include <cstddef>
#include <iterator>
#include <list>
#include <map>
#include <utility>

namespace hullcast {

// A least-recently-used cache. Each value has a cost, such as its size, and the
// total is never above the capacity. A Key has operator<. Not thread-safe.
template <typename Key, typename Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Null if it is not cached. Otherwise it becomes the most recently used.
  Value* Find(const Key& key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &entries_.front().value;
  }

  // Replaces any value of `key`. One that could never fit evicts no other.
  void Insert(const Key& key, Value value, size_t cost) {
    if (const auto old = index_.find(key); old != index_.end()) {
      Erase(old->second);
    }
    if (cost > capacity_) return;
    entries_.push_front({key, std::move(value), cost});
    index_.emplace(key, entries_.begin());
    total_cost_ += cost;
    Evict();
  }

  void set_capacity(size_t capacity) {
    capacity_ = capacity;
    Evict();
  }

  size_t total_cost() const { return total_cost_; }

 private:
  struct Entry {
    Key key;
    Value value;
    size_t cost;
  };
  using Iterator = std::list<Entry>::iterator;

  void Erase(Iterator entry) {
    total_cost_ -= entry->cost;
    index_.erase(entry->key);
    entries_.erase(entry);
  }

  void Evict() {
    while (total_cost_ > capacity_) Erase(std::prev(entries_.end()));
  }

  std::list<Entry> entries_;  // The most recently used is first.
  std::map<Key, Iterator> index_;
  size_t total_cost_ = 0;
  size_t capacity_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_LRU_CACHE_H_
