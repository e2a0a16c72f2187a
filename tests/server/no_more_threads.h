#ifndef HULLCAST_TESTS_SERVER_NO_MORE_THREADS_H_
#define HULLCAST_TESTS_SERVER_NO_MORE_THREADS_H_

#include <pthread.h>

#include <cstddef>

namespace hullcast::test {

// While it lives, no thread can start: there is no room for such a stack.
class NoMoreThreads {
 public:
  NoMoreThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t vast;
    pthread_attr_init(&vast);
    pthread_attr_setstacksize(&vast, size_t{1} << 60);
    pthread_setattr_default_np(&vast);
    pthread_attr_destroy(&vast);
  }
  ~NoMoreThreads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_;
};

}  // namespace hullcast::test

#endif  // HULLCAST_TESTS_SERVER_NO_MORE_THREADS_H_
