// The file language, which reads the headers that a file consumer sets.

#include "base/error.h"
#include "base/text.h"
#include "languages/simple/names.h"
#include "languages/simple/places.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

enum class Part : uint8_t { all, stem, single_stem, extension, single_extension };

struct NamePart {
  std::string_view name;
  bool without_folder;
  Part part;
};

constexpr NamePart name_parts[] = {
    {"name", false, Part::all},
    {"name.noext", false, Part::stem},
    {"name.noext.single", false, Part::single_stem},
    {"name.ext", true, Part::extension},
    {"name.ext.single", true, Part::single_extension},
    {"ext", true, Part::extension},
    {"ext.single", true, Part::single_extension},
    {"onlyname", true, Part::all},
    {"onlyname.noext", true, Part::stem},
    {"onlyname.noext.single", true, Part::single_stem},
};

constexpr std::pair<std::string_view, std::string_view> headers[] = {
    {"parent", "CamelFileParent"},         {"path", "CamelFilePath"},
    {"absolute", "CamelFileAbsolute"},     {"absolute.path", "CamelFileAbsolutePath"},
    {"length", "CamelFileLength"},         {"size", "CamelFileLength"},
    {"modified", "CamelFileLastModified"},
};

Value read(const NamePart& wanted, const Exchange& exchange) {
  const Value* given =
      wanted.name.starts_with("only") ? exchange.headers.find("CamelFileNameOnly") : nullptr;
  if (given == nullptr) given = &exchange.headers["CamelFileName"];
  if (given->is_null()) return {};
  const Bytes path = given->to_bytes();
  const size_t base = path.view().rfind('/') + 1;
  const size_t start = wanted.without_folder ? base : 0;
  const bool single = wanted.part == Part::single_stem || wanted.part == Part::single_extension;
  size_t dot = single ? path.view().rfind('.') : path.view().find('.', base);
  if (wanted.part == Part::all || dot < base) dot = npos;
  if (wanted.part < Part::extension) return Value::text(path.slice(0, dot).slice(start));
  return dot == npos ? Value() : Value::text(path.slice(dot + 1));
}

}  // namespace

TermPtr file_term(Parser& parser, std::string_view source) {
  std::vector<std::string> known;
  for (const NamePart& part : name_parts) {
    if (part.name == source) {
      return computed([&part](const Exchange& exchange) { return read(part, exchange); });
    }
    known.emplace_back(part.name);
  }
  for (const auto& [name, key] : headers) {
    if (name == source) return header(literal(key));
    known.emplace_back(name);
  }
  throw parser.fault(source, fmt::format("a file has no '{}'", printable(source, 40)))
      .hint(suggest(source, known));
}

}  // namespace caravan::simple
