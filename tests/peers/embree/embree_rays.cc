// Casts rays at a mesh with Embree, one at a time, on its best tree.
//
// Usage: peer-embree TRIANGLES ARCS TIMES
//
// TRIANGLES holds 9 floats for each, and ARCS the 7 of a packed arc. It writes
// a float for each arc to TIMES, and prints the least nanoseconds of CPU time
// per ray that a pass took.

#include <embree3/rtcore.h>
#ifdef __SSE3__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <numeric>
#include <vector>

namespace {

constexpr int kPasses = 5;

struct Ray {
  float start[3];
  float velocity[3];
  float duration;
};

template <typename T>
std::vector<T> Read(const char* path) {
  std::vector<T> records(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(records.data()),
            static_cast<std::streamsize>(records.size() * sizeof(T)));
  return records;
}

RTCScene BuildScene(RTCDevice device, const std::vector<float>& coordinates) {
  const size_t corners = coordinates.size() / 3;
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  std::memcpy(
      rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0,
                              RTC_FORMAT_FLOAT3, 3 * sizeof(float), corners),
      coordinates.data(), coordinates.size() * sizeof(float));
  auto* indexes = static_cast<uint32_t*>(
      rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                              3 * sizeof(uint32_t), corners / 3));
  std::iota(indexes, indexes + corners, 0);
  rtcCommitGeometry(mesh);
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
  rtcAttachGeometry(scene, mesh);
  rtcReleaseGeometry(mesh);
  rtcCommitScene(scene);
  return scene;
}

float Cast(RTCScene scene, const Ray& ray) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRayHit query;
  query.ray = {ray.start[0],
               ray.start[1],
               ray.start[2],
               0,
               ray.velocity[0],
               ray.velocity[1],
               ray.velocity[2],
               0,
               ray.duration,
               ~0U,
               0,
               0};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &context, &query);
  return query.ray.tfar;
}

double ThreadNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e9 * now.tv_sec + now.tv_nsec;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: peer-embree TRIANGLES ARCS TIMES\n";
    return EXIT_FAILURE;
  }
#ifdef __SSE3__
  // Denormals could only slow it.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
  RTCDevice device = rtcNewDevice("threads=1");
  RTCScene scene = BuildScene(device, Read<float>(argv[1]));
  const std::vector<Ray> rays = Read<Ray>(argv[2]);
  std::vector<float> times(rays.size());
  double least = std::numeric_limits<double>::max();
  for (int pass = 0; pass < kPasses; ++pass) {
    const double began = ThreadNanoseconds();
    for (size_t i = 0; i < rays.size(); ++i) times[i] = Cast(scene, rays[i]);
    least = std::min(least, ThreadNanoseconds() - began);
  }
  std::ofstream(argv[3], std::ios::binary)
      .write(reinterpret_cast<const char*>(times.data()),
             static_cast<std::streamsize>(times.size() * sizeof(float)));
  std::cout << least / rays.size() << "\n";
  rtcReleaseScene(scene);
  rtcReleaseDevice(device);
}
