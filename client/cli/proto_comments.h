#ifndef HULLCAST_CLIENT_CLI_PROTO_COMMENTS_H_
#define HULLCAST_CLIENT_CLI_PROTO_COMMENTS_H_

#include <string>

#include "google/protobuf/descriptor.h"

namespace hullcast::cli {

// The comment above `field` in its .proto file, which generated code drops.
std::string CommentOn(const google::protobuf::FieldDescriptor& field);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_PROTO_COMMENTS_H_
