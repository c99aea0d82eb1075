#include "cli/server_arguments.h"

namespace caravan {

void declare_server_arguments(const Command& command, broker::ServerOptions& options) {
  command.option(
      "--listen", options.listen, "URL",
      "Accept clients at SCHEME://HOST:PORT: tcp or ssl (OpenWire), stomp or stomp+ssl.");
  command.option("--users", options.users_file, "FILE", "Who may connect, and their rights.");
  command.flag("--allow-anonymous", options.allow_anonymous,
               "Let anyone connect, even from another machine.");
  command.option("--tls-certificate", options.tls.certificate_file, "FILE",
                 "The PEM certificate chain for TLS listeners.");
  command.option("--tls-key", options.tls.key_file, "FILE",
                 "Its key, if that is in a file of its own.");
  command.option("--tls-client-ca", options.tls.trusted_file, "FILE",
                 "Require client certificates signed by these authorities.");
}

}  // namespace caravan
