#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "broker/front_end.h"
#include "store/local/data_directory.h"

namespace caravan::broker {

struct ServerOptions {
  std::vector<std::string> listen;  // Such as "stomp://127.0.0.1:61613".
  std::string users_file;
  bool allow_anonymous = false;  // Lets a listener without users leave loopback.
  TlsOptions tls;
  std::vector<User> users;  // Besides those of the file.
};

// Lets other processes use a broker. Destroy it before the broker; that closes all connections.
class Server {
 public:
  // Binds the listeners, without accepting yet. Throws Code::bad_config.
  explicit Server(const ServerOptions& options);
  ~Server();

  // Also answers `caravan queue`, through a socket in the data directory, from when that exists.
  void start(Broker& broker, store::DataDirectory& data);

 private:
  struct Door {
    std::string scheme;
    FrontEnd* front_end;
    std::unique_ptr<Listener> listener;
  };

  void bind(const std::string& url, const ServerOptions& options);
  Task<> accept(Door& door, Broker& broker);
  Task<> serve(std::unique_ptr<Connection> connection, FrontEnd* front_end, Broker& broker);
  Task<> answer_commands(Broker& broker, store::DataDirectory& data);

  Users users_;
  std::list<Door> doors_;

  Tasks connections_;
  Tasks acceptors_;
};

}  // namespace caravan::broker
