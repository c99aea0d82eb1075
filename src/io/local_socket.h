#pragma once

#include <memory>
#include <string>

#include "io/connection.h"
#include "io/descriptor.h"

// Unix sockets, named by a folder and a file in it. The folder's path may have any length.
namespace caravan {

// Replaces the file, and removes it again when destroyed. Only this user can connect.
std::unique_ptr<Listener> listen_locally(const std::string& folder, const std::string& name);
// Null if nobody listens there.
std::unique_ptr<Connection> connect_locally(const std::string& folder, const std::string& name);

// Takes over a connected stream socket.
std::unique_ptr<Connection> adopt_socket(Descriptor socket);

}  // namespace caravan
