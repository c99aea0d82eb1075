#pragma once

#include <vector>

#include "store/block_log.h"

namespace caravan {

// A block log with no checksums, so that a fuzzer's bytes reach the code behind them.
class MemoryLog final : public store::BlockLog {
 public:
  Limits limits() const override { return {512, 4096, 1}; }
  Task<> recover(Restore restore, Replay replay) override {
    if (!state.empty()) restore(state);
    for (size_t i = 0; i < blocks.size(); ++i) replay(i + 1, blocks[i]);
    co_return;
  }
  void reserve(size_t /*bytes*/) override {}
  store::BlockId next_block() const override { return blocks.size() + 1; }
  void append(Bytes block) override { blocks.push_back(std::move(block)); }
  Task<> commit() override { return {}; }
  Task<std::vector<Bytes>> read(std::vector<store::BlockId> ids) override {
    std::vector<Bytes> found;
    for (const auto id : ids) found.push_back(id - 1 < blocks.size() ? blocks[id - 1] : Bytes());
    co_return found;
  }
  Task<> checkpoint(Bytes /*state*/, std::vector<store::Extent> /*live*/) override { return {}; }

  Bytes state;
  std::vector<Bytes> blocks;
};

}  // namespace caravan
