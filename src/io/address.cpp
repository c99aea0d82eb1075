#include "io/address.h"

#include "base/error.h"
#include "base/text.h"

namespace caravan {

Address Address::parse(std::string_view text, uint16_t default_port) {
  Address address{.port = default_port};
  std::string_view host = trim(text);
  const size_t colon = host.rfind(':');
  const bool has_port = colon != std::string_view::npos &&
                        (host.find(':') == colon || host.substr(0, colon).ends_with(']'));
  if (has_port) {
    const auto port = parse_integer(host.substr(colon + 1));
    if (!port || *port < 0 || *port > 65535) {
      throw error(Code::bad_config, "the port after '{}:' is not a number up to 65535",
                  printable(host.substr(0, colon)));
    }
    address.port = static_cast<uint16_t>(*port);
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!host.empty()) address.host = host;
  return address;
}

std::vector<Address> Address::parse_list(std::string_view text, uint16_t default_port) {
  std::vector<Address> addresses;
  for (const std::string_view part : split(text, ','))
    addresses.push_back(parse(part, default_port));
  return addresses;
}

std::string Address::str() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace caravan
