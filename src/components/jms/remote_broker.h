#pragma once

#include "broker/openwire/client.h"
#include "components/jms/link.h"
#include "engine/compiler.h"

namespace caravan::jms {

// An outside broker, over OpenWire. Endpoints with the same options share one connection.
std::shared_ptr<Link> find_remote_broker(Compiler& compiler,
                                         const broker::openwire::ClientOptions& options);

}  // namespace caravan::jms
