#include <unistd.h>

#include "broker/users.h"
#include "cli/command.h"
#include "io/files.h"

namespace caravan {
namespace {

std::string read_password() {
  if (isatty(STDIN_FILENO) != 0) {
    const char* typed = getpass("Password: ");
    return typed != nullptr ? typed : "";
  }
  const std::string input = files::read_configuration("/dev/stdin");
  return input.substr(0, input.find_first_of("\r\n"));
}

}  // namespace

void add_password_command(const Command& parent) {
  parent.add("password", "Hash a password from standard input, for a --users file.").action([] {
    const std::string password = read_password();
    if (password.empty()) throw Error(Code::bad_config, "the password is empty");
    print(broker::hash_password(password) + '\n');
    return 0;
  });
}

}  // namespace caravan
