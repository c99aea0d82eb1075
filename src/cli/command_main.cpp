#include <csignal>

#include "caravan/caravan.h"
#include "cli/command.h"
#include "io/files.h"

namespace caravan {

// Each is defined in the file of its name.
void add_broker_command(const Command& parent);
void add_cdc_command(const Command& parent);
void add_check_command(const Command& parent);
void add_password_command(const Command& parent);
void add_queue_command(const Command& parent);
void add_reference_command(const Command& parent);
void add_reindex_command(const Command& parent);
void add_run_command(const Command& parent);
void add_schema_command(const Command& parent);
void add_test_command(const Command& parent);

int command_main(int argc, char** argv, const Registry& registry) {
  // A closed pipe is then an error to report, not a sudden death.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // And so is a file that outgrows its limit.
  const Command root("caravan", "Runs Camel routes and brokers messages, natively.",
                     CARAVAN_VERSION, registry);
  add_run_command(root);
  add_check_command(root);
  add_test_command(root);
  add_broker_command(root);
  add_queue_command(root);
  add_reindex_command(root);
  add_cdc_command(root);
  add_password_command(root);
  add_reference_command(root);
  add_schema_command(root);
  // Under this name, the binary is that one command.
  std::vector<char*> words(argv, argv + argc);
  char cdc[] = "cdc";
  char print[] = "print";
  if (argc > 0 && files::base_name(argv[0]) == "scylla-cdc-printer")
    words.insert(words.begin() + 1, {cdc, print});
  return root.run(static_cast<int>(words.size()), words.data());
}

}  // namespace caravan
