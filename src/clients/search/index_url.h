#pragma once

#include "base/error.h"
#include "base/text.h"
#include "clients/search/client.h"
#include "io/http/url.h"

namespace caravan::search {

// "http[s]://[USER@]HOST:PORT/INDEX", taken apart. Throws Code::bad_config.
struct IndexUrl {
  IndexUrl(std::string_view text, ClientOptions options) : client(std::move(options)) {
    const http::Url url = http::Url::parse(text);
    const std::string target = url.target.substr(0, url.target.find_last_not_of('/') + 1);
    client.nodes = {url.address};
    client.secure = url.secure;
    client.path_prefix = target.substr(0, target.rfind('/'));
    client.user = url.user;
    if (!url.password.empty()) client.password = url.password;
    name = percent_decode(target.substr(target.rfind('/') + 1)).value_or("");
    shown = url.origin() + target;
    if (name.empty() || target.find('?') != std::string::npos) {
      throw error(Code::bad_config, "the URL on {} must end with the name of an index",
                  url.origin())
          .hint("as in http://localhost:9200/orders");
    }
  }

  ClientOptions client;
  std::string name;
  std::string shown;  // Without the login.
};

}  // namespace caravan::search
