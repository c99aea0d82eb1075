#include "dsl/route_files.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "io/files.h"
#include "model/uri.h"

namespace caravan {
namespace {

std::string extension_of(std::string_view path) {
  const std::string_view name = files::base_name(path);
  return to_lower(name.substr(std::min(name.rfind('.'), name.size())));
}

bool is_route_file(std::string_view path) {
  const std::string extension = extension_of(path);
  return (extension == ".yaml" || extension == ".yml" || extension == ".xml") &&
         files::base_name(path) != "pom.xml";
}

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

}  // namespace

void RouteFiles::read(const std::string& path) {
  std::error_code failure;
  if (!std::filesystem::is_directory(path, failure)) return read_file(path);
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(path, failure)) {
    if (is_route_file(entry.path().native()) && !entry.path().filename().native().starts_with('.'))
      found.push_back(entry.path());
  }
  if (found.empty())
    problems.error(error(Code::bad_config, "the folder {} has no .yaml or .xml file", path));
  std::ranges::sort(found);
  for (const std::string& file : found) read_file(file);
}

void RouteFiles::read_file(const std::string& path) {
  if (!seen_.insert(files::absolute(path)).second) return;
  try {
    const std::string text = files::read_configuration(path);
    if (extension_of(path) == ".properties") return properties.add_defaults(text);
    const std::string beside = files::join(files::parent(path), "application.properties");
    if (exists(beside)) read_file(beside);
    read_text(path, text);
  } catch (const Error& failure) {
    problems.error(failure);
  }
}

void RouteFiles::read_text(const std::string& name, const std::string& text) {
  const std::string extension = extension_of(name);
  try {
    if (extension == ".java" || extension == ".groovy" || extension == ".kts" ||
        extension == ".js") {
      problems.add(Problem::Kind::needs_java,
                   Error(Code::bad_config, "routes in a JVM language")
                       .hint("write them in YAML, in XML or with the C++ builder")
                       .at({name}));
    } else if (extension == ".xml" || (!is_route_file(name) && trim(text).starts_with('<'))) {
      read_xml_routes(name, text, *this);
    } else {
      read_yaml_routes(name, text, *this);
    }
  } catch (const Error& failure) {
    problems.error(failure.at({name}));
  }
}

void RouteFiles::read_properties(const std::string& locations, const Location& origin,
                                 bool optional) {
  for (std::string_view location : split(locations, ',')) {
    location = trim(location);
    const bool may_lack = optional || location.find(";optional=true") != std::string_view::npos;
    location = location.substr(0, location.find(';'));
    // With no class path, such a file is looked for beside the route file and in the folders above.
    std::string path(location);
    if (take_prefix(location, "file:")) {
      path = location;
    } else {
      take_prefix(location, "classpath:");
      take_prefix(location, "/");
      std::string_view folder = files::parent(origin.file);
      for (int up = 0; up < 4 && !exists(path); ++up, folder = files::parent(folder))
        path = files::join(folder, location);
    }
    if (exists(path)) {
      properties.add_defaults(files::read_configuration(path));
    } else if (!may_lack) {
      problems.warn(error(Code::bad_config, "cannot find the property file {}", printable(location))
                        .at(origin));
    }
  }
}

}  // namespace caravan
