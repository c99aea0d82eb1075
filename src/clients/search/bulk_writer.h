#pragma once

#include <functional>
#include <optional>

#include "clients/search/client.h"
#include "flow/backoff.h"
#include "flow/batcher.h"
#include "io/timer.h"

namespace caravan::search {

struct Write {
  // `create` is for an id that nothing else uses: finding it taken means that it was done already.
  enum class Action : uint8_t { index, create, update, remove };
  // Values of active_shards that are not counts.
  static constexpr int index_default = 0;
  static constexpr int all = -1;
  static constexpr int quorum = -2;

  Action action = Action::index;
  Bytes index;
  Bytes id;
  Bytes routing;
  Bytes document;  // A valid JSON object; for `update`, the whole request; for `remove`, nothing.
  // For `index` and `remove`: an external_gte version. Losing to a greater one counts as done.
  std::optional<int64_t> version;
  int active_shards = index_default;  // Copies that must be active before the server writes.
  bool repeatable = true;             // False for a scripted update.
  bool waits_out = true;              // Outlasts any outage or refused login, rather than fail.
  bool wants_reply = false;
};

struct Written {
  int status = 0;  // The item's own: 404 for removing nothing, 409 for a stale version.
  // `bad_message` if the server rejected it. `unavailable` or `denied` unless it waits those out.
  // `unknown_outcome` unless it is repeatable.
  std::shared_ptr<const Error> error;
  Value reply;  // The server's whole item, if that was wanted.
};

// Several small requests keep a server busier than a few large ones, and leave part of a
// route's window ready to go the moment one is answered.
struct BulkLimits {
  size_t bytes = size_t{384} << 10;  // In a request, unless one document is larger.
  size_t requests = 4;               // Under way at once.
};

// Sends the writes that are waiting together, in bulk requests, and settles each one alone. Writes
// to one document are applied in order: each waits until the one before it is settled.
//
// Callers bound what they submit. Destroying the writer drops what is unsettled.
class BulkWriter {
 public:
  using Callback = std::function<void(const Written&)>;

  BulkWriter(Client& client, BulkLimits limits);
  ~BulkWriter();

  // Both throw Code::bad_message at once for an id or name that no server would take.
  // The callback runs later, on this loop. It may submit more, and must not throw.
  void submit(Write write, Callback callback);
  Task<Written> write(Write write);

  // Waits until no write is unsettled.
  Task<> settled();

 private:
  struct Item;
  struct Lines;
  using ItemPtr = std::unique_ptr<Item>;
  using Items = std::vector<ItemPtr>;

  void admit(ItemPtr item);
  void enqueue(ItemPtr item);
  Task<> send(Items& batch);
  Task<> send_alike(std::span<ItemPtr> items);
  Task<std::string> target_for(std::span<const ItemPtr> items);
  void judge(ItemPtr item, const Value& reply);
  void retry(ItemPtr item, const Error& failure, int most_attempts);
  void report(Item& item, const Written& written);
  ItemPtr successor(Item& item);
  void settle(ItemPtr item, const Written& written);
  Task<> give_up();
  void resend();

  Client& client_;
  std::unique_ptr<Lines> lines_;
  size_t unsettled_ = 0;
  size_t retried_ = 0;  // Of those, the ones that have failed before.
  Signal emptied_;
  Items delayed_;
  std::vector<std::pair<ItemPtr, Error>> failing_;
  Backoff backoff_;
  Timer resender_;
  Task<> giving_up_;
  Batcher<ItemPtr> batcher_;
};

}  // namespace caravan::search
