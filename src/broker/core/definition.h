#pragma once

#include <string>

#include "broker/destination.h"

namespace caravan::broker {

// What a shelf is for.
struct Definition {
  // Stored data holds these letters.
  enum class Kind : char { queue = 'q', subscription = 's', schedule = 't', prepared = 'x' };

  static Definition decode(std::string_view stored);
  std::string encode() const;
  friend bool operator==(const Definition&, const Definition&) = default;

  Kind kind = Kind::queue;
  Destination destination;
  std::string client_id;
  std::string name;  // Of a durable subscription or a prepared transaction.
  std::string selector;
  bool selector_converts_text = false;
  bool no_local = false;
  std::string work;  // Of a prepared transaction.
};

}  // namespace caravan::broker
