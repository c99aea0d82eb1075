#pragma once

#include <functional>

#include "io/timer.h"

namespace caravan::broker {

// Keeps an idle connection alive, and notices a peer that has fallen silent.
class Heartbeat {
 public:
  // Calls `beat` twice a period.
  void send_every(Duration period, std::function<void()> beat) {
    tasks_.add(repeat(period / 2, std::move(beat)));
  }
  // Calls `give_up` after between one and a half and two periods without input.
  void expect_every(Duration period, std::function<void()> give_up) {
    tasks_.add(repeat(period / 2, [this, give_up = std::move(give_up)] {
      if (listening_ && ++silent_checks_ == 4) give_up();
    }));
  }

  // Silence counts only while the broker is reading: a blocked producer is not a dead one.
  void listen() { listening_ = true; }
  void heard() {
    listening_ = false;
    silent_checks_ = 0;
  }

 private:
  static Task<> repeat(Duration interval, std::function<void()> action) {
    for (;;) {
      co_await sleep(std::max(interval, 10ms));
      action();
    }
  }

  bool listening_ = false;
  int silent_checks_ = 0;
  Tasks tasks_;
};

}  // namespace caravan::broker
