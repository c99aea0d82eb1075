#include "clients/search/bulk_writer.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "clients/search/document.h"

namespace caravan::search {
namespace {

using Action = Write::Action;

constexpr size_t longest_id = 512;
// For a write that does not wait out outages, a server that is only busy still gets this many.
constexpr int attempts_when_busy = 8;
// Some faults of a document are reported as status 500, so that is not waited out for ever.
constexpr int most_faults = 5;

std::string_view name_of(Action action) {
  constexpr std::string_view names[] = {"index", "create", "update", "delete"};
  return names[static_cast<size_t>(action)];
}

// One bad id would make the server refuse the whole request, so it is refused here.
std::string action_line(const Write& write) {
  if (write.index.empty()) throw Error(Code::bad_message, "no index is named");
  if (write.id.empty() || write.id.size() > longest_id) {
    throw error(Code::bad_message, "an id must have 1 to {} bytes, and this has {}", longest_id,
                write.id.size());
  }
  std::string line;
  line.reserve(48 + write.index.size() + write.id.size());
  line.append("{\"").append(name_of(write.action)).append("\":{\"_index\":");
  json::write_string(line, write.index);
  json::write_string(line.append(",\"_id\":"), write.id);
  if (!write.routing.empty()) json::write_string(line.append(",\"routing\":"), write.routing);
  if (write.version)
    line += fmt::format(R"(,"version":{},"version_type":"external_gte")", *write.version);
  if (write.action == Action::update) line += ",\"retry_on_conflict\":5";
  line += "}}\n";
  return line;
}

// Whether two writes can share a request's parameters.
bool alike(const Write& left, const Write& right) {
  return left.active_shards == right.active_shards &&
         (left.active_shards != Write::quorum || left.index == right.index);
}

Task<int64_t> quorum_of(Client& client, Bytes index) {
  const Value indices = co_await client.call(
      {"GET", path(index) + "/_settings/index.number_of_replicas?ignore_unavailable=true"});
  int64_t copies = 1;
  for (const auto& [name, found] : indices.to_map())
    copies = found["settings"]["index"]["number_of_replicas"].to_integer() + 1;
  co_return copies > 2 ? copies / 2 + 1 : 1;
}

Written failed(int status, const Error& failure, Value reply = {}) {
  return {status, std::make_shared<const Error>(failure), std::move(reply)};
}

Error rejection(const Write& write, const Error& reason) {
  return error(Code::bad_message, "{} rejected document '{}': {}", printable(write.index),
               printable(write.id), reason.message());
}

}  // namespace

struct BulkWriter::Item {
  size_t size() const { return action.size() + write.document.size() + 1; }

  Write write;
  Callback callback;
  Promise<Written> promise;
  std::string action = action_line(write);
  size_t key = 0;  // In lines_; 0 for a new document.
  ItemPtr next;    // The write to the same document that must follow this.
  int attempts = 0;
  int faults = 0;
};

// For each document with a write under way, the last write that waits. Keys are hashes of ids: two
// that collide only take turns, and two names of one index share a line.
struct BulkWriter::Lines : boost::unordered_flat_map<size_t, Item*> {};

BulkWriter::BulkWriter(Client& client, BulkLimits limits)
    : client_(client),
      lines_(std::make_unique<Lines>()),
      batcher_({.items = 10'000, .bytes = limits.bytes, .in_flight = limits.requests},
               [this](Items& batch) { return send(batch); }) {}

BulkWriter::~BulkWriter() = default;

void BulkWriter::submit(Write write, Callback callback) {
  admit(std::make_unique<Item>(std::move(write), std::move(callback)));
}

Task<Written> BulkWriter::write(Write write) {
  auto item = std::make_unique<Item>(std::move(write));
  Task<Written> task = item->promise.task();
  admit(std::move(item));
  return task;
}

Task<> BulkWriter::settled() {
  while (unsettled_ > 0) co_await emptied_.wait();
}

void BulkWriter::admit(ItemPtr item) {
  ++unsettled_;
  if (item->write.action != Action::create) {
    item->key = TextHash()(item->write.id) | 1;
    if (Item* last = std::exchange((*lines_)[item->key], item.get())) {
      last->next = std::move(item);
      return;
    }
  }
  enqueue(std::move(item));
}

void BulkWriter::enqueue(ItemPtr item) {
  const size_t size = item->size();
  batcher_.add(std::move(item), size);
}

Task<> BulkWriter::send(Items& batch) {
  for (auto start = batch.begin(); start != batch.end();) {
    const Write& first = (*start)->write;
    const auto end = std::partition(start, batch.end(),
                                    [&](const ItemPtr& item) { return alike(item->write, first); });
    co_await send_alike({start, end});
    start = end;
  }
}

Task<std::string> BulkWriter::target_for(std::span<const ItemPtr> items) {
  const Write& first = items.front()->write;
  const bool whole =
      std::ranges::any_of(items, [](const ItemPtr& item) { return item->write.wants_reply; });
  std::string target =
      whole ? "/_bulk?filter_path=items" : "/_bulk?filter_path=items.*.status,items.*.error";
  if (first.active_shards == Write::index_default) co_return target;
  const int64_t count = first.active_shards == Write::quorum
                            ? co_await quorum_of(client_, first.index)
                            : first.active_shards;
  co_return target +
      "&wait_for_active_shards=" + (count == Write::all ? "all" : std::to_string(count));
}

Task<> BulkWriter::send_alike(std::span<ItemPtr> items) {
  size_t size = 0;
  for (const ItemPtr& item : items) size += item->size();
  int status = 0;
  std::optional<Error> failure;
  try {
    Request request{"POST", co_await target_for(items), {}, true, false};
    std::string body;
    body.reserve(size);
    for (const ItemPtr& item : items) {
      body += item->action;
      if (item->write.action == Action::remove) continue;
      append_on_one_line(body, item->write.document);
      body += '\n';
    }
    request.body = std::move(body);
    const http::Response response = co_await client_.send(std::move(request));
    status = response.status;
    if (!response.ok()) throw refusal(response);

    const Value replies = parse(response)["items"];
    const List list = replies.is_list() ? replies.to_list() : List();
    if (list.size() != items.size())
      throw error(Code::corrupt, "the reply has {} items for {} writes", list.size(), items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      const Value reply = list[i][name_of(items[i]->write.action)];
      judge(std::move(items[i]), reply);
    }
    co_return;
  } catch (const Error& thrown) {
    failure = thrown;
  }

  if ((status == 413 || status == 400) && items.size() > 1) {
    // One large document says nothing of how many small ones fit.
    const bool one_is_most =
        std::ranges::any_of(items, [&](const ItemPtr& item) { return item->size() > size / 2; });
    if (status == 413 && !one_is_most)
      batcher_.limits().bytes = std::min(batcher_.limits().bytes, size / 2);
    co_await send_alike(items.first(items.size() / 2));
    co_await send_alike(items.subspan(items.size() / 2));
  } else if (status == 413 || status == 400) {
    const Error reason = rejection(items[0]->write, *failure);
    settle(std::move(items[0]), failed(status, reason));
  } else {
    // Any other failure of a whole request is no document's fault.
    const bool may_have_run = failure->code() == Code::unknown_outcome || status / 100 == 2 ||
                              (status >= 500 && status != 503);
    const Error outage = Error(failure->code() == Code::denied ? Code::denied : Code::unavailable,
                               failure->message())
                             .as(failure->java_class());
    for (ItemPtr& item : items) {
      if (may_have_run && !item->write.repeatable) {
        settle(std::move(item), failed(status, {Code::unknown_outcome, failure->message()}));
      } else {
        retry(std::move(item), outage, status == 429 ? attempts_when_busy : may_have_run ? 2 : 1);
      }
    }
  }
}

void BulkWriter::judge(ItemPtr item, const Value& reply) {
  const Write& write = item->write;
  const Value stated = reply["status"];
  const int status =
      stated.kind() == Value::Kind::integer ? static_cast<int>(stated.to_integer()) : 500;
  const bool done = status / 100 == 2 || (status == 404 && write.action == Action::remove) ||
                    (status == 409 && (write.action == Action::create || write.version));
  if (done) {
    const Written written{status, {}, write.wants_reply ? reply : Value()};
    return settle(std::move(item), written);
  }

  const Error failure = refusal(status, reason_of(reply["error"]));
  if (status >= 500 && !write.repeatable)
    return settle(std::move(item), failed(status, {Code::unknown_outcome, failure.message()}));
  if (failure.code() != Code::bad_message || (status == 500 && ++item->faults < most_faults))
    return retry(std::move(item), failure, failure.code() == Code::denied ? 1 : attempts_when_busy);
  const Error reason = rejection(write, failure);
  settle(std::move(item), failed(status, reason, reply));
}

void BulkWriter::retry(ItemPtr item, const Error& failure, int most_attempts) {
  if (item->attempts++ == 0) ++retried_;
  if (!item->write.waits_out && item->attempts >= most_attempts) {
    failing_.emplace_back(std::move(item), failure);
    if (!giving_up_.pending()) giving_up_ = give_up();
    return;
  }
  delayed_.push_back(std::move(item));
  if (resender_.pending()) return;
  const Duration pause = backoff_.next();
  log::write(backoff_.attempts() > 2 ? log::Level::warn : log::Level::debug, "search",
             fmt::format("writes to {} wait, trying again in {}: {}", client_.name(),
                         format_duration(pause), failure.message()));
  resender_.start(pause, [this] { resend(); });
}

void BulkWriter::resend() {
  for (ItemPtr& item : std::exchange(delayed_, {})) enqueue(std::move(item));
}

// The caller may try a failed write again, so those behind it fail too, rather than overtake it.
// Its line stays closed until the caller has heard.
Task<> BulkWriter::give_up() {
  co_await yield();
  while (!failing_.empty()) {
    const auto hopeless = std::exchange(failing_, {});
    for (const auto& [item, failure] : hopeless) report(*item, failed(0, failure));
    co_await yield();
    for (const auto& [item, failure] : hopeless) {
      ItemPtr next = successor(*item);
      if (!next) continue;
      if (next->write.waits_out) {
        enqueue(std::move(next));
      } else {
        failing_.emplace_back(std::move(next), failure);
      }
    }
  }
}

void BulkWriter::report(Item& item, const Written& written) {
  if (item.attempts > 0 && --retried_ == 0) backoff_.reset();
  item.promise.set(written);
  if (item.callback) item.callback(written);
  if (--unsettled_ == 0) emptied_.wake_all();
}

BulkWriter::ItemPtr BulkWriter::successor(Item& item) {
  if (item.key != 0 && !item.next) lines_->erase(item.key);
  return std::move(item.next);
}

void BulkWriter::settle(ItemPtr item, const Written& written) {
  if (ItemPtr next = successor(*item)) enqueue(std::move(next));
  report(*item, written);
}

}  // namespace caravan::search
