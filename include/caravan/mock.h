#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "caravan/exchange.h"

namespace caravan {

// What a mock: endpoint has received. Copies refer to the same endpoint. Safe from any thread.
class Mock {
 public:
  Mock();

  uint64_t count() const;
  // The latest, up to Settings::mock_history.
  std::vector<Exchange> received() const;
  std::vector<std::string> bodies() const;
  // Whether that many have arrived in all before `limit` passes.
  bool wait_for(uint64_t messages,
                std::chrono::milliseconds limit = std::chrono::seconds(10)) const;

  // Adds `exchange`, keeping the latest `history`.
  void record(const Exchange& exchange, size_t history) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace caravan
