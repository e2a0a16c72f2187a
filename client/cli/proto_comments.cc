#include "client/cli/proto_comments.h"

#include <tuple>

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/descriptor_database.h"

// Defined by the file that embed.cmake writes.
extern const unsigned char kDescriptorSet[];
extern const int kDescriptorSetSize;

namespace hullcast::cli {
namespace {

namespace pb = google::protobuf;

class CommentedProtos {
 public:
  CommentedProtos() {
    pb::FileDescriptorSet set;
    std::ignore = set.ParseFromArray(kDescriptorSet, kDescriptorSetSize);
    for (const pb::FileDescriptorProto& file : set.file()) files_.Add(file);
  }

  const pb::DescriptorPool& pool() const { return pool_; }

 private:
  pb::SimpleDescriptorDatabase files_;
  pb::DescriptorPool pool_{&files_};
};

}  // namespace

std::string CommentOn(const pb::FieldDescriptor& field) {
  static const auto& protos = *new CommentedProtos;
  pb::SourceLocation location;
  std::ignore = protos.pool()
                    .FindFieldByName(field.full_name())
                    ->GetSourceLocation(&location);
  return location.leading_comments + location.trailing_comments;
}

}  // namespace hullcast::cli
