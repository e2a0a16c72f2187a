#ifndef HULLCAST_TESTS_FUZZ_MESSAGE_MUTATOR_H_
#define HULLCAST_TESTS_FUZZ_MESSAGE_MUTATOR_H_

#include "google/protobuf/message.h"

namespace hullcast::fuzz {

// Changes one field of `request`, at any depth, or packs its queries. Changing
// its bytes would seldom leave a request that parses and passes validation.
void Mutate(google::protobuf::Message& request, unsigned seed);

}  // namespace hullcast::fuzz

#endif  // HULLCAST_TESTS_FUZZ_MESSAGE_MUTATOR_H_
