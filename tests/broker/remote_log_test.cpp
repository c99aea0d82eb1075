#include "fixture.h"

namespace caravan::broker {
namespace {

// Behaves as a store across a network does: commits overlap and answer in any order, and a read
// may fail.
class RemoteLog final : public store::BlockLog {
 public:
  RemoteLog(std::unique_ptr<BlockLog> log, size_t& most_in_flight)
      : log_(std::move(log)), most_in_flight_(most_in_flight) {}

  Limits limits() const override {
    return {log_->limits().block_bytes, log_->limits().extent_bytes, 8};
  }
  Task<> recover(Restore restore, Replay replay) override { return log_->recover(restore, replay); }
  void reserve(size_t bytes) override { log_->reserve(bytes); }
  store::BlockId next_block() const override { return log_->next_block(); }
  void append(Bytes block) override { log_->append(std::move(block)); }
  Task<> commit() override {
    most_in_flight_ = std::max(most_in_flight_, ++in_flight_);
    co_await log_->commit();
    co_await sleep(Duration(++commits_ * 7 % 5));
    --in_flight_;
  }
  Task<std::vector<Bytes>> read(std::vector<store::BlockId> blocks) override {
    if (++reads_ == 3) throw Error(Code::unavailable, "no quorum");
    return log_->read(std::move(blocks));
  }
  Task<> checkpoint(Bytes state, std::vector<store::Extent> live) override {
    return log_->checkpoint(std::move(state), std::move(live));
  }

 private:
  const std::unique_ptr<BlockLog> log_;
  size_t& most_in_flight_;
  size_t in_flight_ = 0;
  int commits_ = 0;
  int reads_ = 0;
};

class OnARemoteLog : public BrokerTest {
 protected:
  std::unique_ptr<store::BlockLog> open_log() override {
    return std::make_unique<RemoteLog>(BrokerTest::open_log(), most_in_flight);
  }
  size_t most_in_flight = 0;
};

TEST_F(OnARemoteLog, CommitsOverlapAndAFailedReadIsNoLoss) {
  start();
  Bodies sent;
  Tasks sends;
  for (int i = 0; i < 500; ++i) {
    sends.add(session->send(
        message("q", sent.emplace_back(std::to_string(i) + std::string(i * 17, 'x')))));
    wait(breathe());
  }
  wait(sends.join());
  EXPECT_GE(most_in_flight, 4);
  cut_power_and_start();
  EXPECT_EQ(drain("q"), sent);
}

}  // namespace
}  // namespace caravan::broker
