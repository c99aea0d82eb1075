#include "io/http/url.h"

#include "base/error.h"
#include "base/text.h"

namespace caravan::http {

bool Url::has_scheme(std::string_view text) {
  return equals_ignoring_case(text.substr(0, 7), "http://") ||
         equals_ignoring_case(text.substr(0, 8), "https://");
}

// No message quotes the text, which may hold a password.
Url Url::parse(std::string_view text) {
  if (!has_scheme(text)) throw Error(Code::bad_config, "a URL must start with http:// or https://");
  Url url{.secure = text[4] != ':'};
  text.remove_prefix(text.find("//") + 2);
  std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  const std::string_view rest = text.substr(authority.size());
  url.target.append(rest.starts_with('/') ? "" : "/").append(rest.substr(0, rest.find('#')));

  if (const size_t at = authority.rfind('@'); at != std::string_view::npos) {
    const size_t colon = std::min(authority.find(':'), at);
    const auto user = percent_decode(authority.substr(0, colon));
    const auto password =
        percent_decode(colon < at ? authority.substr(colon + 1, at - colon - 1) : "");
    if (!user || !password) {
      throw Error(Code::bad_config, "the login in a URL has a stray '%'").hint("write it as %25");
    }
    url.user = *user;
    url.password = *password;
    authority.remove_prefix(at + 1);
  }
  if (authority.empty()) throw Error(Code::bad_config, "a URL needs a host");
  url.address = Address::parse(authority, url.secure ? 443 : 80);
  return url;
}

}  // namespace caravan::http
