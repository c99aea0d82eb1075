#include "engine/jvm_only.h"

#include <string>

namespace caravan {
namespace {

constexpr std::string_view jvm_languages =
    " groovy spel java joor ognl mvel js javaScript python datasonnet hl7terser xquery ";

bool listed(std::string_view names, std::string_view name) {
  return names.find(" " + std::string(name) + " ") != std::string_view::npos;
}

}  // namespace

bool is_jvm_only(std::string_view kind, std::string_view name) {
  if (kind == "language") return listed(jvm_languages, name);
  if (kind == "step") return listed(" policy saga serviceCall resumable pausable ", name);
  if (kind == "format")
    return listed(" jaxb bindy beanio xstream soap dozer serialization groovyXml ", name);
  return listed(" class ejb jpa jmx dozer groovy spring-event spring-batch cxf cxfrs ", name);
}

bool is_camel_language(std::string_view name) {
  return listed(jvm_languages, name) || listed(" xtokenize language wasm ", name);
}

}  // namespace caravan
