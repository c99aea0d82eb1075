#include "io/http/message.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::http {

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c > ' ' && c < 0x7F &&
           std::string_view("\"(),/:;<=>?@[\\]{}").find(c) == std::string_view::npos;
  });
}

void Headers::add(std::string_view name, std::string_view value) {
  if (!is_token(name))
    throw error(Code::bad_message, "'{}' cannot be the name of an HTTP header", printable(name));
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; };
  if (std::ranges::any_of(value, is_control))
    throw error(Code::bad_message, "the HTTP header {} holds a control character", name);
  fields_.emplace_back(name, value);
}

const std::string* Headers::find(std::string_view name) const {
  for (const Field& field : fields_) {
    if (equals_ignoring_case(field.first, name)) return &field.second;
  }
  return nullptr;
}

void Headers::erase(std::string_view name) {
  std::erase_if(fields_,
                [&](const Field& field) { return equals_ignoring_case(field.first, name); });
}

std::string basic_login(std::string_view user, std::string_view password) {
  return "Basic " + to_base64(fmt::format("{}:{}", user, password));
}

}  // namespace caravan::http
