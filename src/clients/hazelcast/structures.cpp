#include "clients/hazelcast/structures.h"

#include "clients/hazelcast/data.h"

namespace caravan::hazelcast {
namespace {

enum Type : uint32_t {
  create_proxy = 0x000400,
  destroy_proxy = 0x000500,
  list_objects = 0x000800,
  map_contains_key = 0x010600,
  map_set = 0x010F00,
  queue_offer = 0x030100,
  queue_remove = 0x030400,
  queue_poll = 0x030500,
  queue_peek = 0x030700,
  queue_drain = 0x030A00,
  queue_remove_all = 0x030D00,
  queue_retain_all = 0x030E00,
  queue_add_all = 0x031000,
  queue_listen = 0x031100,
  queue_stop_listening = 0x031200,
  queue_remaining_capacity = 0x031300,
  topic_listen = 0x040200,
  topic_stop_listening = 0x040300,
  topic_publish_all = 0x040400,
  transaction_offer = 0x120100,
  transaction_poll = 0x120300,
  transaction_commit = 0x150100,
  transaction_create = 0x150200,
  transaction_rollback = 0x150300,
  ring_tail = 0x170200,
  ring_add_all = 0x170800,
  ring_read_many = 0x170900,
};

constexpr std::string_view queue_service = "hz:impl:queueService";
constexpr int64_t thread_id = 1;

template <class T>
Task<T> ask(Client& client, const std::string& name, Request request) {
  co_return (co_await client.call(name, request)).template fixed<T>();
}

Task<bool> ask_whether(Client& client, const std::string& name, Request request) {
  co_return (co_await client.call(name, request)).fixed<uint8_t>() != 0;
}

}  // namespace

Task<bool> Queue::add_all(std::span<const std::string> items) const {
  try {
    co_return co_await ask_whether(client, name,
                                   std::move(Request(queue_add_all).add(name).add_list(items)));
  } catch (const Error& failure) {
    // That is how a member says "Queue full".
    if (failure.java_class() != "java.lang.IllegalStateException") throw;
  }
  co_return false;
}

Task<bool> Queue::offer(const std::string& item, Duration wait) const {
  return ask_whether(
      client, name,
      std::move(Request(queue_offer).fixed<int64_t>(wait.count()).add(name).add(item)));
}

Task<std::optional<Bytes>> Queue::poll(Duration wait) const {
  co_return (co_await client.call(name, Request(queue_poll).fixed<int64_t>(wait.count()).add(name)))
      .next_or_null();
}

Task<std::optional<Bytes>> Queue::peek() const {
  co_return (co_await client.call(name, Request(queue_peek).add(name))).next_or_null();
}

Task<std::vector<Bytes>> Queue::drain(int32_t most) const {
  co_return (co_await client.call(name, Request(queue_drain).fixed(most).add(name))).next_list();
}

Task<bool> Queue::remove(const std::string& item) const {
  return ask_whether(client, name, Request(queue_remove).add(name).add(item));
}

Task<bool> Queue::remove_all(std::span<const std::string> items) const {
  return ask_whether(client, name, Request(queue_remove_all).add(name).add_list(items));
}

Task<bool> Queue::retain_all(std::span<const std::string> items) const {
  return ask_whether(client, name, Request(queue_retain_all).add(name).add_list(items));
}

Task<int32_t> Queue::remaining_capacity() const {
  return ask<int32_t>(client, name, Request(queue_remaining_capacity).add(name));
}

Task<std::unique_ptr<Client::Subscription>> Queue::listen(
    bool with_items, std::function<void(bool, Bytes)> changed) const {
  return client.subscribe(
      name, Request(queue_listen).fixed<uint8_t>(with_items).fixed<uint8_t>(0).add(name),
      queue_stop_listening, [changed = std::move(changed)](Message& event) {
        event.fixed_uuid();
        const bool added = event.fixed<int32_t>() == 1;
        changed(added, event.next_or_null().value_or(Bytes()));
      });
}

Task<> Queue::create() const {
  co_await client.call(Request(create_proxy).add(name).add(queue_service));
}

Task<> Queue::destroy() const {
  co_await client.call(Request(destroy_proxy).add(name).add(queue_service));
}

Task<std::vector<std::string>> all_queues(Client& client) {
  Message reply = co_await client.call(Request(list_objects));
  std::vector<std::string> names;
  for (reply.begin(); !reply.ends(); reply.skip_to_end()) {
    reply.begin();
    if (reply.next() == queue_service) names.push_back(reply.next().str());
  }
  co_return names;
}

Task<> Topic::publish(std::span<const std::string> items) const {
  co_await client.call(name, Request(topic_publish_all).add(name).add_list(items));
}

Task<std::unique_ptr<Client::Subscription>> Topic::listen(
    std::function<void(Bytes)> published) const {
  return client.subscribe(
      name, Request(topic_listen).fixed<uint8_t>(0).add(name), topic_stop_listening,
      [published = std::move(published)](Message& event) { published(event.next()); });
}

Task<bool> ReliableTopic::publish(std::span<const std::string> items) const {
  constexpr int32_t fail_when_full = 1;
  std::vector<std::string> envelopes;
  envelopes.reserve(items.size());
  for (const std::string& item : items) envelopes.push_back(wrap_reliable(item));
  co_return co_await ask<int64_t>(
      client, name, Request(ring_add_all).fixed(fail_when_full).add(name).add_list(envelopes)) >= 0;
}

Task<int64_t> ReliableTopic::end() const {
  co_return co_await ask<int64_t>(client, name, Request(ring_tail).add(name)) + 1;
}

Task<ReliableTopic::Page> ReliableTopic::read(int64_t first) const {
  Message reply = co_await client.call(name, Request(ring_read_many)
                                                 .fixed(first)
                                                 .fixed<int32_t>(1)
                                                 .fixed<int32_t>(most_items)
                                                 .add(name)
                                                 .add_null());
  reply.fixed<int32_t>();
  const auto next = reply.fixed<int64_t>();
  co_return Page{reply.next_list(), next};
}

Task<> Leases::renew(std::string key, Duration life) const {
  const std::string data = serialize(key);
  co_await client.call(
      key,
      Request(map_set).fixed(thread_id).fixed<int64_t>(life.count()).add(name).add(data).add(data));
}

Task<bool> Leases::is_held(std::string key) const {
  co_return co_await ask_whether(
      client, key, Request(map_contains_key).fixed(thread_id).add(name).add(serialize(key)));
}

Task<Transaction> Transaction::begin(Client& client, std::string name) {
  // A timeout releases nothing, and only makes the commit fail.
  constexpr int64_t timeout = Duration(24h * 365).count();
  constexpr int32_t backups = 1;
  constexpr int32_t two_phase = 1;
  Transaction transaction;
  transaction.member_ = co_await client.member_for(name);
  Message reply = co_await transaction.member_->call(
      Request(transaction_create).fixed(timeout).fixed(backups).fixed(two_phase).fixed(thread_id));
  transaction.id_ = reply.fixed_uuid();
  co_return transaction;
}

Request Transaction::request(uint32_t type) const {
  return std::move(Request(type).fixed(id_).fixed(thread_id));
}

Task<std::optional<Bytes>> Transaction::poll(const std::string& queue) const {
  co_return (co_await member_->call(request(transaction_poll).fixed<int64_t>(0).add(queue)))
      .next_or_null();
}

Task<bool> Transaction::offer(const std::string& queue, const std::string& item) const {
  co_return (
      co_await member_->call(request(transaction_offer).fixed<int64_t>(0).add(queue).add(item)))
          .fixed<uint8_t>() != 0;
}

Task<> Transaction::commit() const { co_await member_->call(request(transaction_commit)); }

Task<> Transaction::rollback() const { co_await member_->call(request(transaction_rollback)); }

}  // namespace caravan::hazelcast
