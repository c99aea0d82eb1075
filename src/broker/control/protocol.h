#pragma once

#include <functional>
#include <memory>
#include <string>

#include "broker/front_end.h"
#include "caravan/value.h"
#include "store/local/data_directory.h"

// Carries the requests of control/commands.h to the process that holds a data directory.
namespace caravan::broker::control {

inline constexpr const char* socket_name = "control.sock";

// Whoever can open the socket can read the journal too, so it asks for no login.
FrontEnd serve;

// Asks the process that holds the data directory, or else opens the directory itself.
class Client {
 public:
  explicit Client(const std::string& data_directory) : data_(data_directory) {}

  // Throws Code::bad_config if there is no such directory, unless it `may_create` one.
  Task<> open(bool may_create);
  Task<> ask(Value request, std::function<void(const Value& row)> take);
  Task<> close();

 private:
  store::DataDirectory data_;
  std::unique_ptr<Broker> broker_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace caravan::broker::control
