#include "server/rpc/parabolic_trace.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "core/base/status.h"
#include "core/trace/journey.h"
#include "server/rpc/arcs.h"
#include "server/rpc/geometry.h"
#include "server/rpc/records.h"

namespace hullcast::server {
namespace {

using Request = v1::ParabolicTraceRequest;
using Response = v1::ParabolicTraceResponse;

static_assert(static_cast<int>(trace::EndState::kAbsorbed) ==
                  v1::END_STATE_ABSORBED &&
              static_cast<int>(trace::VolumeKind::kTeleport) ==
                  v1::VOLUME_KIND_TELEPORT);

struct ArcRecord {
  Vec3f start;
  Vec3f velocity;
  float duration;
};

static_assert(offsetof(trace::Arc, velocity) == offsetof(ArcRecord, velocity) &&
              offsetof(trace::Arc, duration) == offsetof(ArcRecord, duration));

// Both kinds of record start with a trace::Result, up to its `started_in`.
using ResultBytes = std::array<char, offsetof(trace::Result, started_in)>;

struct ResultRecord {
  ResultBytes result;
  StartRecord started_in;
};

struct JourneyRecord {
  ResultBytes first;
  trace::End end;
  uint32_t strike_count;
  uint32_t volume_bits = 0;
  trace::VolumeKind first_volume_kind{};
  float first_volume_time = 0;
  StartRecord started_in{};
};

static_assert(sizeof(ArcRecord) == 28 && sizeof(ResultRecord) == 84 &&
              sizeof(JourneyRecord) == 132);

void Pack(const trace::Result& result, size_t index, std::string& packed) {
  char* record = &packed[index * sizeof(ResultRecord)];
  const StartRecord start = StartRecord::Of(result);
  std::memcpy(record, &result, sizeof(ResultBytes));
  std::memcpy(record + offsetof(ResultRecord, started_in), &start,
              sizeof(start));
}

void Pack(const trace::Journey& journey, size_t index, std::string& packed) {
  JourneyRecord record = {
      {}, journey.end, static_cast<uint32_t>(journey.strikes.size())};
  std::memcpy(record.first.data(), &journey.first, sizeof(ResultBytes));
  record.started_in = StartRecord::Of(journey.first);
  for (const trace::VolumeEntry& entry : journey.volumes) {
    record.volume_bits |= BitOf(entry.kind);
  }
  if (!journey.volumes.empty()) {
    record.first_volume_kind = journey.volumes.front().kind;
    record.first_volume_time = journey.volumes.front().time;
  }
  WriteRecord(record, index, packed);
}

class TraceBatch : public Batch {
 public:
  TraceBatch(const Request& request, size_t size, trace::Scene scene,
             const trace::JourneyOptions& options, Response& response)
      : request_(request),
        size_(size),
        scene_(std::move(scene)),
        options_(options),
        response_(response) {
    if (request.packed().empty()) {
      AddResults(size, response);
    } else {
      packed_ = follows() ? &AddRecords<JourneyRecord>(size, response)
                          : &AddRecords<ResultRecord>(size, response);
    }
  }

  size_t size() const override { return size_; }

  absl::Status Answer(Slice slice, Budget& budget) override {
    thread_local trace::Arc arcs[kArcsPerGroup];
    thread_local trace::Result results[kArcsPerGroup];
    for (size_t first = slice.begin; first < slice.end;
         first += kArcsPerGroup) {
      const size_t count = std::min(kArcsPerGroup, slice.end - first);
      HULLCAST_RETURN_IF_ERROR(Read(first, {arcs, count}));
      if (follows()) {
        thread_local trace::Journey journeys[kArcsPerGroup];
        HULLCAST_RETURN_IF_ERROR(
            Follow(scene_, options_, {arcs, count}, {journeys, count}, budget));
        Write<trace::Journey>(first, {journeys, count});
      } else {
        HULLCAST_RETURN_IF_ERROR(
            Trace(scene_, {arcs, count}, {results, count}, budget));
        Write<trace::Result>(first, {results, count});
      }
    }
    return absl::OkStatus();
  }

 private:
  bool follows() const {
    return options_.max_bounces > 0 || options_.report_volumes;
  }

  absl::Status Read(size_t index, absl::Span<trace::Arc> arcs) const {
    for (trace::Arc& arc : arcs) {
      if (packed_ != nullptr) {
        // Straight into place: a copy by way of the stack stalls the loads.
        arc = {};
        std::memcpy(static_cast<void*>(&arc),
                    &request_.packed()[index * sizeof(ArcRecord)],
                    sizeof(ArcRecord));
      } else {
        const v1::Arc& listed = request_.arcs(static_cast<int>(index));
        if (!listed.has_duration()) {
          return Invalid("arcs[", index, "].duration is missing");
        }
        arc = {FromProto(listed.start()), FromProto(listed.velocity()),
               listed.duration(), IgnoredBy(listed)};
      }
      if (!IsValid(arc)) {
        return Prefixed(Validate(arc), packed_ != nullptr ? "packed[" : "arcs[",
                        index, "].");
      }
      ++index;
    }
    return absl::OkStatus();
  }

  template <typename T>
  void Write(size_t index, absl::Span<const T> answers) {
    if (packed_ == nullptr) {
      for (const T& answer : answers) {
        Encode(answer, response_.mutable_results(static_cast<int>(index++)));
      }
    } else {
      for (const T& answer : answers) Pack(answer, index++, *packed_);
    }
  }

  static void Encode(const trace::Result& result, v1::TraceResult* out) {
    ToProto(result, out);
  }

  void Encode(const trace::Journey& journey, v1::TraceResult* out) const {
    ToProto(journey.first, out);
    for (const trace::VolumeEntry& entry : journey.volumes) {
      v1::VolumeEntry& volume = *out->add_volumes();
      volume.set_kind(static_cast<v1::VolumeKind>(entry.kind));
      volume.set_time(entry.time);
      ToProto(entry.position, volume.mutable_position());
      volume.set_submodel(entry.submodel);
    }
    if (options_.max_bounces == 0) return;
    for (const trace::Result& strike : journey.strikes) {
      ToProto(strike, out->add_strikes());
    }
    v1::FlightEnd& end = *out->mutable_end();
    end.set_state(static_cast<v1::EndState>(journey.end.state));
    end.set_time(journey.end.time);
    ToProto(journey.end.position, end.mutable_position());
    ToProto(journey.end.velocity, end.mutable_velocity());
  }

  const Request& request_;
  const size_t size_;
  const trace::Scene scene_;
  const trace::JourneyOptions options_;
  Response& response_;
  std::string* packed_ = nullptr;  // Of the response, if the request is packed.
};

absl::StatusOr<trace::JourneyOptions> DecodeOptions(const Request& request) {
  trace::JourneyOptions options = {.max_bounces = request.max_bounces(),
                                   .report_volumes = request.report_volumes()};
  if (request.has_restitution()) options.restitution = request.restitution();
  if (request.has_rest_speed()) options.rest_speed = request.rest_speed();
  HULLCAST_RETURN_IF_ERROR(Validate(options));
  if (request.arcs_size() * (size_t{options.max_bounces} + 1) >
      kMaxListedArcs) {
    return OverLimit(
        "max_bounces: these arcs could strike more often than the limit of ",
        kMaxListedArcs, " listed strikes; send fewer, or pack them");
  }
  return options;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeParabolicTrace(
    const Request& request, const MapSet& maps, Response& response,
    Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map, maps.Find(request.map()));
  response.set_map_hash(map->hash);
  HULLCAST_ASSIGN_OR_RETURN(const size_t size,
                            CountQueries("arcs", request.arcs_size(),
                                         request.packed(), sizeof(ArcRecord)));
  HULLCAST_ASSIGN_OR_RETURN(const trace::JourneyOptions options,
                            DecodeOptions(request));
  HULLCAST_ASSIGN_OR_RETURN(trace::Scene scene,
                            DecodeScene(request, *map, budget));
  return std::make_unique<TraceBatch>(request, size, std::move(scene), options,
                                      response);
}

}  // namespace hullcast::server
