#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caravan {

struct Address {
  // "host", "host:port", "[::1]:port" or ":port" (loopback). Throws Code::bad_config.
  static Address parse(std::string_view text, uint16_t default_port);
  // A comma-separated list of those.
  static std::vector<Address> parse_list(std::string_view text, uint16_t default_port);

  std::string str() const;
  friend bool operator==(const Address&, const Address&) = default;

  std::string host = "127.0.0.1";
  uint16_t port = 0;
};

}  // namespace caravan
