#pragma once

#include <algorithm>

#include "components/steering_headers.h"
#include "io/http/message.h"

namespace caravan {

struct Catalog;
void add_platform_http(Catalog& catalog);

// Those that belong to one connection or one encoding of a body, and so are never passed on.
inline bool is_transport_header(std::string_view name) {
  constexpr std::string_view names[] = {"content-length",
                                        "transfer-encoding",
                                        "content-encoding",
                                        "accept-encoding",
                                        "connection",
                                        "keep-alive",
                                        "upgrade",
                                        "expect",
                                        "host",
                                        "te",
                                        "trailer",
                                        "date"};
  return std::ranges::any_of(
      names, [&](std::string_view known) { return equals_ignoring_case(name, known); });
}

// Adds a value from the network. A name that comes again makes a list.
inline void take_header(Map& headers, std::string_view name, Value value, bool trusts) {
  if (!trusts && is_steering_header(name)) return;
  const Value earlier = headers[name];
  if (earlier.is_null()) return headers.set(name, std::move(value));
  List all = earlier.is_list() ? earlier.to_list() : List{earlier};
  all.push_back(std::move(value));
  headers.set(name, std::move(all));
}

inline void take_headers(Map& headers, const http::Headers& fields, bool trusts) {
  for (const auto& field : fields) headers.erase(field.first);
  for (const auto& [name, value] : fields)
    take_header(headers, name, std::string_view(value), trusts);
}

// Passes on each header that HTTP can carry, except Camel's own and those equal in `except`.
inline void give_headers(http::Headers& fields, const Map& headers, const Map& except = {}) {
  for (const auto& [name, value] : headers) {
    if (value.is_null() || value.is_map() || is_steering_header(name) ||
        is_transport_header(name) || !http::is_token(name) || except[name] == value)
      continue;
    for (const Value& item : value.is_list() ? value.to_list() : List{value})
      fields.add(name, item.to_bytes());
  }
}

}  // namespace caravan
