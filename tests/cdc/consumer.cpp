// For test_reader.py: consumes COUNT different changes in futures, of which one fails.
//   cdc-consumer KEYSPACE TABLE METADATA_KEYSPACE FOLDER COUNT

#include <caravan/cdc.h>

#include <atomic>
#include <cstdio>
#include <latch>
#include <mutex>
#include <set>
#include <stdexcept>

namespace cdc = caravan::cdc;
using namespace std::chrono_literals;

int main(int /*count*/, char** words) {
  std::latch left(std::stoi(words[5]));
  std::atomic<bool> has_failed = false;
  std::mutex mutex;
  std::set<int> seen;
  const auto consume = [&](size_t worker, const cdc::RawChange& change) {
    const int number = change.cell("a").get_int().value();
    if (number == 20 && !has_failed.exchange(true)) throw std::runtime_error("not this time");
    if (change.cell("b").get_string() != "text") std::terminate();
    const std::lock_guard lock(mutex);
    std::printf("%zu %d %d\n", worker, change.cell("pk").get_int().value(), number);
    if (seen.insert(number).second) left.count_down();
  };
  auto builder = cdc::Consumer::builder();
  builder.add_contact_point("127.0.0.1")
      .add_table({words[1], words[2]})
      .with_metadata_keyspace(words[3])
      .with_checkpoints(words[4])
      .with_confidence_window(0ms)
      .with_workers_count(3)
      .with_consumer_provider([&](size_t worker) {
        return [&, worker](const cdc::RawChange& change) {
          return std::async(std::launch::async, consume, worker, change);
        };
      });
  {
    cdc::Consumer endless = builder.build();
    endless.start();
    left.wait();
  }
  // Stopping may have cut an acknowledgement short, so this brings the position up to now.
  cdc::Consumer bounded = builder.until("now").build();
  bounded.start();
  bounded.wait();
}
