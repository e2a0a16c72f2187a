#include "server/log.h"

#include <memory>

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

}  // namespace hullcast::server
