#pragma once

#include "broker/server.h"

namespace caravan {

// Applies an ActiveMQ configuration, on top of what the command line says of the server. What it
// cannot honour is logged; if that bears on security or on keeping messages, it throws
// Code::bad_config.
void read_activemq_xml(const std::string& path, broker::ServerOptions& server,
                       broker::BrokerOptions& options);

}  // namespace caravan
