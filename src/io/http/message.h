#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "caravan/value.h"

namespace caravan::http {

// Header fields in order. Names match in any case, and may repeat.
class Headers {
 public:
  using Field = std::pair<std::string, std::string>;

  // Throws Code::bad_message for a name or value that would change the message's framing.
  void add(std::string_view name, std::string_view value);
  // The first value of that name; null if there is none.
  const std::string* find(std::string_view name) const;
  void erase(std::string_view name);

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

struct Request {
  std::string method = "GET";
  std::string target = "/";  // Path and query, already percent-encoded.
  Headers headers;
  Value body;  // Null for none. A stream is sent piece by piece.
};

struct Response {
  bool ok() const { return status / 100 == 2; }

  int status = 200;
  std::string reason;
  Headers headers;
  Bytes body;
};

// Whether `text` may be a method or a header's name.
bool is_token(std::string_view text);
// The value of an Authorization header.
std::string basic_login(std::string_view user, std::string_view password);

}  // namespace caravan::http
