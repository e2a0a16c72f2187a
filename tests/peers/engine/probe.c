/* A game module for the ioquake3 dedicated server that plays no game. On start
 * it follows each arc of $PROBE_IN the way a bot does, as a chain of straight
 * traces $PROBE_STEP seconds long, writes the answers to $PROBE_OUT, prints the
 * best of five timings and exits. With $PROBE_FRAME above 0 it also times that
 * many arcs at a time, with $PROBE_PAUSE microseconds of sleep between. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { kCallTrace = 24, kNoEntity = 1023, kRuns = 5, kFrames = 30 };

typedef struct {
  int32_t all_solid, start_solid;
  float fraction, end[3], normal[3], plane_distance;
  uint8_t plane_bits[4];
  int32_t surface_flags, contents, entity;
} EngineTrace;

typedef struct {
  float start[3], velocity[3], acceleration[3], duration, mins[3], maxs[3];
  int32_t mask;
} Arc;

typedef struct {
  int32_t hit, start_solid;
  float time, end[3], normal[3];
  int32_t contents, traces;
} Answer;

static intptr_t (*engine)(intptr_t, ...);

static Answer Follow(const Arc* arc, float step) {
  const float* a = arc->acceleration;
  if (a[0] == 0 && a[1] == 0 && a[2] == 0) step = arc->duration;
  Answer answer = {0};
  EngineTrace trace;
  float from[3] = {arc->start[0], arc->start[1], arc->start[2]}, to[3], t0 = 0,
        t1;
  for (;; t0 = t1) {
    t1 = step * (float)(++answer.traces);
    if (t1 > arc->duration) t1 = arc->duration;
    for (int i = 0; i < 3; ++i)
      to[i] = arc->start[i] + (arc->velocity[i] + 0.5f * a[i] * t1) * t1;
    engine(kCallTrace, &trace, from, arc->mins, arc->maxs, to,
           (intptr_t)kNoEntity, (intptr_t)arc->mask);
    if (answer.traces == 1) answer.start_solid = trace.start_solid;
    if (trace.fraction < 1 || t1 >= arc->duration) break;
    for (int i = 0; i < 3; ++i) from[i] = to[i];
  }
  answer.hit = trace.fraction < 1;
  answer.time = t0 + (t1 - t0) * trace.fraction;
  answer.contents = trace.contents;
  for (int i = 0; i < 3; ++i)
    answer.end[i] = trace.end[i], answer.normal[i] = trace.normal[i];
  return answer;
}

static double Seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void dllEntry(intptr_t (*call)(intptr_t, ...)) { engine = call; }

intptr_t vmMain(void) {
  FILE* in = fopen(getenv("PROBE_IN"), "rb");
  FILE* out = fopen(getenv("PROBE_OUT"), "wb");
  const float step = strtof(getenv("PROBE_STEP"), NULL);
  if (!in || !out || fseek(in, 0, SEEK_END)) _exit(1);
  const size_t count = (size_t)ftell(in) / sizeof(Arc);
  rewind(in);
  Arc* arcs = malloc(count * sizeof(Arc));
  Answer* answers = malloc(count * sizeof(Answer));
  if (fread(arcs, sizeof(Arc), count, in) != count) _exit(1);

  double best = 1e30;
  for (int run = atoi(getenv("PROBE_TIMED")) ? kRuns : 1; run > 0; --run) {
    const double began = Seconds();
    for (size_t i = 0; i < count; ++i) answers[i] = Follow(&arcs[i], step);
    const double took = Seconds() - began;
    if (took < best) best = took;
  }
  const size_t frame = (size_t)atoi(getenv("PROBE_FRAME"));
  for (size_t n = 0; frame > 0 && n < kFrames && (n + 1) * frame <= count; ++n) {
    usleep((useconds_t)atoi(getenv("PROBE_PAUSE")));
    const double began = Seconds();
    for (size_t i = n * frame; i < (n + 1) * frame; ++i)
      answers[i] = Follow(&arcs[i], step);
    printf("us_per_frame=%.1f\n", 1e6 * (Seconds() - began));
  }
  if (fwrite(answers, sizeof(Answer), count, out) != count || fclose(out))
    _exit(1);
  printf("ns_per_arc=%.1f\n", 1e9 * best / (double)count);
  fflush(stdout);
  _exit(0);
}
