#include "flow/window.h"

#include "io/loop.h"

namespace caravan {

Task<> Window::wait_for_room() {
  while (!has_room()) {
    co_await freed_.wait();
    // Work that finished together leaves one by one. Refilling only once it all has keeps the
    // next batch whole.
    if (max_messages_ > 1 && any_ready()) co_await breathe();
  }
}

}  // namespace caravan
