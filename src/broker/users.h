#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/task.h"
#include "broker/destination.h"
#include "flow/turns.h"

namespace caravan::broker {

enum class Right : uint8_t { read, write };

struct User {
  struct Grant {
    Right right;
    Destination pattern;
  };

  // Temporary destinations are open to all, but only their owners read them.
  bool may(Right right, const Destination& destination) const;

  std::string name;
  std::string password_hash;
  std::vector<Grant> grants;
};

// "pbkdf2-sha256:ROUNDS:SALT:HASH", with a random salt.
std::string hash_password(std::string_view password, int rounds = 600'000);

// Who may connect. It belongs to one loop.
class Users {
 public:
  // Lines of "NAME HASH RIGHT=PATTERN...". Throws Code::bad_config, with the line of `file`.
  void parse(std::string_view text, const std::string& file);
  void add(User user);
  bool empty() const { return accounts_.empty(); }

  // Throws Code::denied. The user lasts as long as this does.
  Task<const User*> log_in(std::string name, std::string password);

 private:
  struct Account {
    User user;
    std::string accepted;  // A quick hash of the right password, once it has been seen.
  };

  std::map<std::string, Account> accounts_;
  Turns checks_;
};

}  // namespace caravan::broker
