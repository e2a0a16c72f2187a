// The two formats of Counter-Strike's tools: `.tri`, and awpy's `.mesh`.

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/scanning.h"

namespace hullcast::maps::mesh {
namespace {

// The game's gravity, in inches a second, squared.
constexpr Conventions kCounterStrike = {UpVector(UpAxis::kZ), 800};

struct AwpyHeader {
  std::array<char, 4> magic;
  uint32_t version;
  uint32_t vertices;
  uint32_t triangles;
};

}  // namespace

// Reads a piece at a time, so that the file adds nothing to the peak of memory.
absl::StatusOr<Conventions> ReadTri(const std::filesystem::path& path,
                                    Builder& builder) {
  constexpr size_t kTriangleBytes = sizeof(solids::Triangle);
  constexpr size_t kTrianglesPerPiece = 4096;
  HULLCAST_ASSIGN_OR_RETURN(const size_t size,
                            SizeOfFile(path, kMaxMeshFileBytes));
  if (size % kTriangleBytes != 0) {
    return Invalid("is cut short, or is no .tri file: its ", size,
                   " bytes are not a multiple of ", kTriangleBytes);
  }
  size_t left = size / kTriangleBytes;
  HULLCAST_RETURN_IF_ERROR(builder.Reserve(3 * left, left));
  HULLCAST_RETURN_IF_ERROR(builder.StartPart({}));
  std::ifstream file(path, std::ios::binary);
  for (std::vector<solids::Triangle> piece; left > 0; left -= piece.size()) {
    piece.resize(std::min(left, kTrianglesPerPiece));
    HULLCAST_RETURN_IF_ERROR(
        ReadExactly(file, piece.data(), piece.size() * kTriangleBytes));
    for (const auto& [a, b, c] : piece) {
      HULLCAST_RETURN_IF_ERROR(builder.AddTriangle(
          {a.As<double>(), b.As<double>(), c.As<double>()}));
    }
  }
  return kCounterStrike;
}

absl::StatusOr<Conventions> ReadAwpy(absl::string_view bytes,
                                     Builder& builder) {
  using Corners = std::array<uint32_t, 3>;
  if (bytes.size() < sizeof(AwpyHeader)) return Invalid("is cut short");
  const auto header = LoadValue<AwpyHeader>(bytes.data());
  if (header.version != 1) {
    return Invalid("is version ", header.version,
                   " of awpy's mesh, and only version 1 is read");
  }
  HULLCAST_RETURN_IF_ERROR(CheckPromisedSize(
      bytes, sizeof(header) + header.vertices * sizeof(Vec3f) +
                 header.triangles * sizeof(Corners)));
  HULLCAST_RETURN_IF_ERROR(builder.Reserve(header.vertices, header.triangles));
  HULLCAST_RETURN_IF_ERROR(builder.StartPart({}));
  const char* next = bytes.data() + sizeof(header);
  for (uint32_t i = 0; i < header.vertices; ++i, next += sizeof(Vec3f)) {
    HULLCAST_RETURN_IF_ERROR(
        builder.AddVertex(LoadValue<Vec3f>(next).As<double>()));
  }
  for (uint32_t i = 0; i < header.triangles; ++i, next += sizeof(Corners)) {
    HULLCAST_RETURN_IF_ERROR(builder.AddFace(LoadValue<Corners>(next)));
  }
  return kCounterStrike;
}

}  // namespace hullcast::maps::mesh
