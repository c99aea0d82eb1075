#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "caravan/exchange.h"

namespace caravan {
class Compiler;
}

namespace caravan::simple {

class Parser;

// A way into a value, in Camel's OGNL: `lines[0]?.name.trim()`. A getter reads a map's field, so
// `getImportantData()` finds importantData, important_data or ImportantData. Copies are cheap.
class Path {
 public:
  // Throws Error if `text` is malformed. A method that only Java has goes to needs_java.
  Path(Compiler& compiler, std::string_view text);
  // `text` lies within the parser's source.
  Path(Parser& parser, std::string_view text);

  // Null if `start` is null. `exchange` serves the ${functions} within the path.
  Value read(const Value& start, const Exchange& exchange) const;

 private:
  struct Step;
  std::shared_ptr<const std::vector<Step>> steps_;
};

}  // namespace caravan::simple
