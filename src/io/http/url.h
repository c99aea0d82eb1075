#pragma once

#include <string>
#include <string_view>

#include "io/address.h"

namespace caravan::http {

struct Url {
  // "http[s]://[user[:password]@]host[:port][/path][?query]". Throws Code::bad_config.
  static Url parse(std::string_view text);
  // Whether `text` starts with one of those two schemes.
  static bool has_scheme(std::string_view text);

  // "http://host:port", which is safe to log.
  std::string origin() const { return (secure ? "https://" : "http://") + address.str(); }

  bool secure = false;
  std::string user;  // These two are decoded.
  std::string password;
  Address address;
  std::string target;  // As written, without a fragment. It starts with "/".
};

}  // namespace caravan::http
