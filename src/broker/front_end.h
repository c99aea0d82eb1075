#pragma once

#include "broker/broker.h"
#include "broker/users.h"
#include "io/connection.h"

namespace caravan::broker {

// Speaks one protocol with one client until the connection ends. With no users, anyone may connect.
using FrontEnd = Task<>(Connection& connection, Broker& broker, Users& users);

FrontEnd serve_openwire;
FrontEnd serve_stomp;

}  // namespace caravan::broker
