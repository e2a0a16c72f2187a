#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "server/service/arcs.h"
#include "server/service/query_batch.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

using Request = v1::ParabolicTraceRequest;
using Response = v1::ParabolicTraceResponse;

absl::Status Decode(const v1::Arc& listed, trace::Arc& arc) {
  if (!listed.has_duration()) return Invalid("duration is missing");
  arc = {FromProto(listed.start()), FromProto(listed.velocity()),
         listed.duration(), IgnoredBy(listed)};
  return absl::OkStatus();
}

// The fields that v1::TraceResult and v1::Strike share.
template <typename Message>
void EncodeStrike(const trace::Result& result, Message* out) {
  out->set_time(result.time);
  ToProto(result.position, out->mutable_position());
  ToProto(result.velocity, out->mutable_velocity());
  EncodeStruck(result, out);
  out->set_impact_speed(result.impact_speed);
  out->set_walkable(result.walkable);
}

// What a listed result holds besides its first strike and its volumes.
struct Listing {
  bool strikes = false;
  // Counts the legs of the whole request. Null if none are wanted.
  std::shared_ptr<std::atomic<size_t>> legs;
};

absl::Status Encode(const trace::Result& result, const Listing& /*listing*/,
                    v1::TraceResult& out) {
  ToProto(result, &out);
  return absl::OkStatus();
}

absl::Status EncodeLegs(const trace::Flight& flight, std::atomic<size_t>& count,
                        v1::TraceResult& out) {
  count += flight.legs.size();
  if (count > kMaxListedArcs) {
    return OverLimit("report_legs: these arcs have more than the limit of ",
                     kMaxListedArcs, " legs; send fewer");
  }
  for (const trace::Leg& leg : flight.legs) {
    v1::Leg& listed = *out.add_legs();
    listed.set_time(leg.time);
    listed.set_duration(leg.duration);
    ToProto(leg.start, listed.mutable_start());
    ToProto(leg.velocity, listed.mutable_velocity());
    ToProto(leg.acceleration, listed.mutable_acceleration());
  }
  return absl::OkStatus();
}

absl::Status Encode(const trace::Flight& flight, const Listing& listing,
                    v1::TraceResult& out) {
  ToProto(flight.first, &out);
  for (const trace::VolumeEntry& entry : flight.volumes) {
    v1::VolumeEntry& volume = *out.add_volumes();
    volume.set_kind(static_cast<v1::VolumeKind>(entry.kind));
    volume.set_time(entry.time);
    ToProto(entry.position, volume.mutable_position());
    volume.set_submodel(entry.submodel);
  }
  if (listing.legs) {
    HULLCAST_RETURN_IF_ERROR(EncodeLegs(flight, *listing.legs, out));
  }
  if (!listing.strikes) return absl::OkStatus();
  for (const trace::Result& strike : flight.strikes) {
    EncodeStrike(strike, out.add_strikes());
  }
  v1::FlightEnd& end = *out.mutable_end();
  end.set_state(static_cast<v1::EndState>(flight.end.state));
  end.set_time(flight.end.time);
  ToProto(flight.end.position, end.mutable_position());
  ToProto(flight.end.velocity, end.mutable_velocity());
  return absl::OkStatus();
}

// The fields that both kinds of record have.
template <typename Record>
Record FirstStrikeOf(const trace::Result& result) {
  // Up to `walkable` the two have the same fields, and one copy is faster.
  constexpr size_t kSharedBytes = offsetof(Record, walkable);
  static_assert(offsetof(trace::Result, walkable) == kSharedBytes);
  Record record;
  std::memcpy(static_cast<void*>(&record), &result, kSharedBytes);
  record.walkable = ToField(result.walkable);
  record.started_in_kind = ToField(result.started_in.kind);
  record.started_in_id = result.started_in.id;
  return record;
}

v1::ShortTraceRecord ToRecord(const trace::Result& result) {
  return FirstStrikeOf<v1::ShortTraceRecord>(result);
}

v1::TraceRecord ToRecord(const trace::Flight& flight) {
  auto record = FirstStrikeOf<v1::TraceRecord>(flight.first);
  record.end_state = ToField(flight.end.state);
  record.end_time = flight.end.time;
  record.end_position = flight.end.position;
  record.end_velocity = flight.end.velocity;
  record.strike_count = ToField(flight.strikes.size());
  for (const trace::VolumeEntry& entry : flight.volumes) {
    record.volume_bits |= BitOf(entry.kind);
  }
  if (!flight.volumes.empty()) {
    record.volume_kind = ToField(flight.volumes.front().kind);
    record.volume_time = flight.volumes.front().time;
  }
  return record;
}

template <typename Result>
std::unique_ptr<Batch> MakeBatch(TraceQuery query, const Request& request,
                                 Response& response) {
  // So many also keep the kernel's rounds full for plain traces.
  using Arcs = Group<trace::Arc, Result, trace::kFlightsPerGroup>;
  if (request.packed().empty()) {
    const Listing listing = {request.max_bounces() > 0 || request.slide(),
                             request.report_legs()
                                 ? std::make_shared<std::atomic<size_t>>()
                                 : nullptr};
    return MakeListedBatch<Arcs>(
        std::move(query), "arcs", request.arcs(), response,
        [](const v1::Arc& in, trace::Arc& arc) { return Decode(in, arc); },
        [listing](const TraceQuery&, const Result& result, v1::TraceResult& out,
                  Budget&) { return Encode(result, listing, out); });
  }
  return MakePackedBatch<Arcs, v1::ArcRecord>(
      std::move(query), request.packed(), decltype(ToRecord(Result{}))::kBytes,
      response,
      [](const v1::ArcRecord& arc) {
        return trace::Arc{arc.start, arc.velocity, arc.duration};
      },
      [](const TraceQuery&, const Result& result) { return ToRecord(result); });
}

absl::StatusOr<TraceQuery> MakeQuery(const Request& request,
                                     const LoadedMap& map, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(trace::Settings settings,
                            DecodeSettings(request, map));
  trace::FlightOptions& flight = settings.flight;
  flight.max_bounces = request.max_bounces();
  flight.report_volumes = request.report_volumes();
  flight.frame_time = request.frame_time();
  flight.report_legs = request.report_legs();
  if (request.has_restitution()) flight.restitution = request.restitution();
  if (request.has_rest_speed()) flight.rest_speed = request.rest_speed();
  return TraceQuery::Make(map, settings, budget);
}

}  // namespace

void ToProto(const trace::Result& result, v1::TraceResult* out) {
  out->set_outcome(static_cast<v1::Outcome>(result.outcome));
  out->set_fraction(result.fraction);
  if (result.started_in.kind != solids::SolidKind::kNone) {
    ToProto(result.started_in, out->mutable_started_in());
  }
  EncodeStrike(result, out);
}

absl::StatusOr<std::unique_ptr<Batch>> DecodeParabolicTrace(
    const Request& request, const Engine& engine, Response& response,
    Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  HULLCAST_RETURN_IF_ERROR(CheckInputs(
      "arcs", request.arcs_size(), request.packed(), v1::ArcRecord::kBytes));
  HULLCAST_ASSIGN_OR_RETURN(TraceQuery query, MakeQuery(request, *map, budget));
  const size_t strikes =
      request.slide() ? solids::kMaxSlideStrikes : request.max_bounces() + 1;
  if (request.arcs_size() * strikes > kMaxListedArcs) {
    return OverLimit(request.slide() ? "slide" : "max_bounces",
                     ": these arcs could strike more often than the limit of ",
                     kMaxListedArcs,
                     " listed strikes; send fewer, or pack them");
  }
  if (request.report_legs() && !request.packed().empty()) {
    return Invalid(
        "report_legs needs listed arcs; a packed record has no legs");
  }
  if (strikes > 1 || request.report_volumes() || request.report_legs()) {
    return MakeBatch<trace::Flight>(std::move(query), request, response);
  }
  return MakeBatch<trace::Result>(std::move(query), request, response);
}

}  // namespace hullcast::server
