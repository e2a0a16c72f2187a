#include "server/transport/log.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace hullcast::server {
namespace {

void Log(spdlog::level::level_enum level, absl::string_view message) {
  static spdlog::logger logger = [] {
    spdlog::logger made("hullcast",
                        std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                     spdlog::pattern_time_type::utc);
    return made;
  }();
  logger.log(level, spdlog::string_view_t(Printable(message)));
}

}  // namespace

void LogInfo(absl::string_view message) { Log(spdlog::level::info, message); }
void LogError(absl::string_view message) { Log(spdlog::level::err, message); }

void RateLimitedLog::Error(absl::string_view message,
                           std::chrono::steady_clock::time_point now) {
  std::unique_lock lock(mutex_);
  if (now >= period_end_) {
    period_end_ = now + kPeriod;
    written_ = 0;
  }
  if (written_ == kLinesPerPeriod) {
    ++dropped_;
    return;
  }
  ++written_;
  const int64_t dropped = std::exchange(dropped_, 0);
  lock.unlock();
  LogError(dropped == 0 ? message
                        : absl::StrCat(message, " (", dropped,
                                       " similar lines were dropped)"));
}

}  // namespace hullcast::server
