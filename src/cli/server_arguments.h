#pragma once

#include "broker/server.h"
#include "cli/command.h"

namespace caravan {

// --listen, and the options that say who may connect.
void declare_server_arguments(const Command& command, broker::ServerOptions& options);

}  // namespace caravan
