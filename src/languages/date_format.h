#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace caravan {

// Java's SimpleDateFormat, in US English. Copies are cheap, and any thread may use one.
class DateFormat {
 public:
  // `zone` is a name such as "Europe/Oslo" or an offset such as "GMT+8"; empty means the local one.
  // Throws Code::bad_config for an unknown pattern letter or zone.
  explicit DateFormat(std::string_view pattern, std::string_view zone = "");

  // Times are milliseconds since 1970.
  std::string format(int64_t time) const;
  // Throws Code::bad_message unless the whole of `text` is a real date in this pattern.
  int64_t parse(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace caravan
