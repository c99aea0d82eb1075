// Camel's rules for naming files, shared by the producer and the consumer.

#include "base/error.h"
#include "base/text.h"
#include "components/file/file_options.h"
#include "engine/expressions.h"
#include "io/files.h"

namespace caravan {

std::string confined(std::string_view name, const std::string& folder) {
  const bool plain = name.find('/') == std::string_view::npos;
  // As in Camel, even a name that starts with a slash is within the folder.
  std::string relative = plain ? std::string(name) : files::normal("./" + std::string(name));
  if (relative.empty() || relative == "." || relative == ".." || relative.starts_with("../") ||
      relative.find('\0') != std::string::npos) {
    throw error(Code::bad_message, "the file name '{}' is not inside the folder {}",
                printable(name), folder)
        .as("java.lang.IllegalArgumentException");
  }
  return relative;
}

void describe_file(Map& headers, const std::string& folder, const std::string& name) {
  const std::string path = files::join(folder, name);
  const Value relative(name);
  headers.reserve(12);
  headers.set(Bytes::fixed("CamelFileName"), relative);
  headers.set(Bytes::fixed("CamelFileNameConsumed"), relative);
  headers.set(Bytes::fixed("CamelFileRelativePath"), relative);
  headers.set(Bytes::fixed("CamelFileNameOnly"), files::base_name(name));
  headers.set(Bytes::fixed("CamelFilePath"), path);
  headers.set(Bytes::fixed("CamelFileParent"), files::parent(path));
  headers.set(Bytes::fixed("CamelFileAbsolute"), folder.starts_with('/'));
  headers.set(Bytes::fixed("CamelFileAbsolutePath"),
              folder.starts_with('/') ? path : files::absolute(path));
}

ExpressionPtr move_rule(Compiler& compiler, const std::string& text, const std::string& folder) {
  if (text.empty()) return nullptr;
  if (text.find("${") == std::string::npos && text.find("$simple{") == std::string::npos) {
    return expression_from([text](const Exchange& exchange) -> Value {
      const std::string beside = files::join(exchange.headers["CamelFileParent"].view(), text);
      return files::join(beside, exchange.headers["CamelFileNameOnly"].view());
    });
  }
  // The fixed start of the rule may lead anywhere. What a message supplies may not lead out of it.
  const std::string fixed = text.substr(0, text.rfind('/', text.find('$')) + 1);
  return expression_from([rule = compiler.simple(text.substr(fixed.size())),
                          start = files::normal(files::join(folder, fixed)),
                          folder](const Exchange& exchange) -> Value {
    const std::string computed = rule->evaluate(exchange).to_string();
    const bool from_folder = start == folder && computed.starts_with(folder + "/");
    return files::join(start,
                       confined(from_folder ? computed.substr(folder.size()) : computed, start));
  });
}

std::string done_path(const std::string& pattern, std::string_view path) {
  const std::string_view name = files::base_name(path);
  const std::pair<std::string_view, std::string_view> words[] = {
      {"{file:name.noext}", name.substr(0, name.rfind('.'))}, {"{file:name}", name}};
  std::string marker = pattern;
  for (const auto& [word, meaning] : words) {
    const size_t at = marker.find(word);
    const size_t start = at == std::string::npos ? at : marker.rfind('$', at);
    if (start == std::string::npos) continue;
    marker.replace(start, at + word.size() - start, meaning);
    break;
  }
  return files::join(files::parent(path), marker);
}

}  // namespace caravan
