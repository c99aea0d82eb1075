#pragma once

#include <functional>
#include <memory>
#include <string>

#include "caravan/value.h"

// Values that are computed each time they are read.
namespace caravan {

Value lazy_list(std::function<std::unique_ptr<Cursor>()> open);

// Plain bytes if there are few, so that a fault in them shows at once; otherwise a stream.
Value lazy_bytes(std::function<std::unique_ptr<Reader>()> open);

// How a list is written as text.
struct ListLayout {
  std::string opening;
  std::string separator;
  std::string closing;
  std::function<void(std::string& out, const Value& item)> write_item;
};

// The text of `list`, which is a stream if the list is lazy and long.
Value write_list(const Value& list, const std::shared_ptr<const ListLayout>& layout);

}  // namespace caravan
