#ifndef HULLCAST_CLIENT_CLI_LOCAL_BACKEND_H_
#define HULLCAST_CLIENT_CLI_LOCAL_BACKEND_H_

#include <memory>

#include "client/backend.h"
#include "server/local/local_service.h"

namespace hullcast::cli {

// Gives a Client's requests to `service`, in place of a server.
std::shared_ptr<client::Backend> MakeLocalBackend(
    std::shared_ptr<server::LocalService> service);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_LOCAL_BACKEND_H_
