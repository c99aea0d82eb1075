#include "cli/route_arguments.h"

#include "base/error.h"
#include "io/files.h"
#include "model/properties.h"

namespace caravan {

void RouteArguments::declare(const Command& command) {
  registry = &command.registry();
  command.option("FILE", paths, "", "Route files in YAML or XML, or folders of them.").required();
  command.option("-p,--property", properties, "KEY=VALUE", "The value of a {{placeholder}}.");
  command.option("--properties", property_files, "FILE", "A .properties file of such values.");
  command
      .option("--stub", settings.stubs, "SCHEME,..|all", "Replace these endpoints with stand-ins.")
      .commas();
}

std::unique_ptr<Context> RouteArguments::load() const {
  Properties given;
  for (const std::string& property : properties) {
    const size_t equals = property.find('=');
    if (equals == std::string::npos) throw Error(Code::bad_config, "--property takes KEY=VALUE");
    given.set(property.substr(0, equals), property.substr(equals + 1));
  }
  for (auto file = property_files.rbegin(); file != property_files.rend(); ++file) {
    given.add_defaults(files::read_configuration(*file));
  }
  Settings complete = settings;
  complete.properties.insert(given.all().begin(), given.all().end());

  auto context = std::make_unique<Context>(std::move(complete));
  context->registry().add_all(*registry);
  for (const std::string& path : paths) context->load(path);
  return context;
}

}  // namespace caravan
