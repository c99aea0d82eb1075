#include "base/error.h"
#include "base/text.h"
#include "formats/formats.h"

namespace caravan {
namespace {

struct Base64Options {
  int line_length = 76;
  std::string line_separator = "\r\n";
  bool url_safe = false;
};

class Base64Format final : public DataFormat {
 public:
  explicit Base64Format(Base64Options options) : options_(std::move(options)) {}

  void marshal(Exchange& exchange) override {
    std::string text = to_base64(exchange.body.to_bytes());
    if (options_.url_safe) {
      std::erase(text, '=');
      for (char& c : text) c = c == '+' ? '-' : c == '/' ? '_' : c;
    }
    if (const int width = options_.line_length / 4 * 4; width > 0) {
      std::string lines;
      for (size_t at = 0; at < text.size(); at += width) {
        lines.append(text, at, width) += options_.line_separator;
      }
      text = std::move(lines);
    }
    exchange.body = Value::bytes(Bytes(std::move(text)));
  }

  // Reads both alphabets, with or without padding.
  void unmarshal(Exchange& exchange) override {
    const Bytes given = exchange.body.to_bytes();
    std::string text;
    for (const char c : given.view()) {
      if (is_space(c) || options_.line_separator.find(c) != std::string::npos) continue;
      text += c == '-' ? '+' : c == '_' ? '/' : c;
    }
    text.append((4 - text.size() % 4) % 4, '=');
    auto bytes = from_base64(text);
    if (!bytes) throw error(Code::bad_message, "'{}' is not base64", printable(given, 40));
    exchange.body = Value::bytes(Bytes(std::move(*bytes)));
  }

 private:
  Base64Options options_;
};

class Base64Definition final : public FormatDefinition {
 public:
  void describe(OptionTable& table) override {
    table.add("lineLength", options_.line_length, "Characters in a line; 0 writes one long line.");
    table.add("lineSeparator", options_.line_separator, "What ends each line.");
    table.add("urlSafe", options_.url_safe, "Writes - and _ for + and /, and no padding.");
  }
  std::shared_ptr<DataFormat> build(Compiler& /*compiler*/) override {
    return std::make_shared<Base64Format>(options_);
  }

 private:
  Base64Options options_;
};

}  // namespace

void add_base64_format(Catalog& catalog) {
  catalog.formats.add<Base64Definition>("base64", "Base64 text.");
}

}  // namespace caravan
