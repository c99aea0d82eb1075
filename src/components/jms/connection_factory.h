#pragma once

#include "components/jms/options.h"

namespace caravan {
struct Catalog;
}

// Which broker an endpoint means: by its own options, a URL's, or those of Camel's usual beans.
namespace caravan::jms {

struct BrokerChoice {
  void describe(OptionTable& table);
  // Also sets what the URL or the factory says of `options`.
  std::shared_ptr<Link> link(Compiler& compiler, Options& options);

  std::string url;
  std::string factory;
  std::string user;
  std::string password;
  std::string trusted_file;
};

void add_connection_beans(Catalog& catalog);

}  // namespace caravan::jms
