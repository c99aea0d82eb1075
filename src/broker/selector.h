#pragma once

#include <memory>
#include <string_view>

#include "broker/message.h"

namespace caravan::broker {

namespace selector {
struct Node;
}

// A JMS message selector, such as `region IN ('eu', 'us') AND total > 100`.
class Selector {
 public:
  static constexpr size_t max_length = size_t{64} << 10;

  // An empty one matches everything. Throws Code::bad_message, naming the place.
  explicit Selector(std::string_view text = {}, bool converts_text = false);

  bool matches(const Message& message, int redeliveries = 0) const {
    return root_ == nullptr || evaluate(message, redeliveries);
  }

 private:
  bool evaluate(const Message& message, int redeliveries) const;

  std::shared_ptr<const selector::Node> root_;
  bool converts_text_;
};

}  // namespace caravan::broker
