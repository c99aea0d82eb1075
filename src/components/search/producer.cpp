#include "base/error.h"
#include "base/text.h"
#include "components/search/search.h"
#include "engine/inlet.h"
#include "model/uri.h"

namespace caravan::search {
namespace {

using Action = Write::Action;

constexpr std::string_view made_ids_property = "CamelSearchMadeIds";
constexpr std::string_view rejection_property = "CamelSearchRejection";

// One document of a bulk message.
struct Entry {
  Value body;
  Value id;
  Value routing;
  Value index;  // Where it was read from; used if nothing else names an index.
};

std::vector<Entry> entries_of(const Call& call) {
  const Value body = call.structured_body();
  const bool keeps_ids = call.options.preserves_ids;
  std::vector<Entry> entries;
  if (body.is_map() && keeps_ids && call.options.is_eshttp()) {
    for (const auto& [id, document] : body.to_map()) entries.push_back({document, Value::text(id)});
    return entries;
  }
  // No document may have a field named _source, so one that does is a hit.
  for (const Value& item : body.is_list() ? body.to_list() : List{body}) {
    const Value source = item["_source"];
    entries.push_back(source.is_null()
                          ? Entry{item}
                          : Entry{source, item["_id"], item["_routing"], item["_index"]});
  }
  return entries;
}

class Producer final : public Step {
 public:
  Producer(std::shared_ptr<Cluster> cluster, EndpointOptions options)
      : cluster_(std::move(cluster)), options_(std::move(options)) {}

  Task<> process(Exchange& exchange) override {
    const Call call(options_, exchange);
    const Operation operation = call.operation();
    const bool overlaps = exchange.progress.order != nullptr;
    if (overlaps && (!is_write(operation) || !cluster_->entrance.empty()))
      return in_turn(call, operation);
    return perform(call, operation);
  }

  // As a route's last step it has no handler or caller to tell of an outage, so it waits those out
  // itself, with its writes still in batches.
  bool ends_with_write() const override { return true; }

  // Writes one document of a bulk message again, when it is redelivered or replayed.
  Task<> write_alone(Exchange& exchange) {
    const Value rejection = exchange.properties[rejection_property];
    if (exchange.properties.erase(rejection_property))
      throw Error(Code::bad_message, rejection.to_string());
    return write_one({options_, exchange}, Operation::index);
  }

  // Where each rejected document of a bulk message meets the route's error handling by itself.
  std::shared_ptr<Inlet> singles;

 private:
  Task<> perform(const Call& call, Operation operation) {
    if (!is_write(operation)) return perform_read(cluster_->client(), call, operation);
    return operation == Operation::bulk ? write_all(call) : write_one(call, operation);
  }

  Task<> in_turn(Call call, Operation operation) {
    std::optional<Turns::Ticket> ticket;
    Turns::Ticket& turn = ticket.emplace(cluster_->entrance);
    co_await turn;
    if (!is_write(operation)) co_await cluster_->writer().settled();
    Task<> work = perform(call, operation);
    if (is_write(operation)) ticket.reset();
    co_await work;
  }

  Write draft(const Call& call) const {
    const Value& active =
        options_.is_eshttp() ? Value() : call.header("WaitForActiveShards", "waitForActiveShards");
    return {.active_shards =
                active.is_null() ? options_.active_shards : static_cast<int>(active.to_integer()),
            .waits_out = call.exchange.progress.writes != nullptr};
  }

  // The number of the first of `count` new ids. A message that is tried again gets those it had.
  uint64_t reserve_ids(Exchange& exchange, size_t count) {
    if (const Value earlier = exchange.properties[made_ids_property]; !earlier.is_null()) {
      exchange.properties.erase(made_ids_property);
      if (earlier["maker"].view() == cluster_->ids.prefix() && earlier["body"] == exchange.body)
        return earlier["first"].to_integer();
    }
    return std::exchange(cluster_->ids_made, cluster_->ids_made + count);
  }

  [[noreturn]] void fail(Exchange& exchange, const Error& failure, uint64_t first_id) const {
    exchange.properties.set(
        made_ids_property,
        Map{{"maker", cluster_->ids.prefix()}, {"first", first_id}, {"body", exchange.body}});
    throw as_outage_if_denied(failure);
  }

  void identify(Write& write, Bytes given, uint64_t number) const {
    if (options_.is_eshttp() && options_.preserves_ids && given.empty())
      throw error(Code::bad_message, "preserveIds is set, but the document has no {}", id_header);
    const bool keeps = options_.preserves_ids && !given.empty();
    write.action = keeps ? Action::index : Action::create;
    write.id = keeps ? std::move(given) : cluster_->ids.id(number);
  }

  void fill_update(Write& write, const Call& call) const {
    write.action = Action::update;
    write.id = call.id();
    if (write.id.empty())
      throw error(Code::bad_message, "an update needs the header {}", id_header);
    write.document = object_text(call.exchange.body);
    if (options_.updates_with_document) {
      write.document = Bytes(fmt::format("{{\"doc\":{}}}", write.document.view()));
    } else {
      write.repeatable = Value::from_json(write.document)["script"].is_null();
    }
  }

  // Not a coroutine, so that a waiting message keeps only a small frame.
  Task<> write_one(const Call& call, Operation operation) {
    Exchange& exchange = call.exchange;
    Write write = draft(call);
    write.index = call.index();
    write.routing = call.routing();
    uint64_t number = 0;
    if (operation == Operation::index) {
      write.document = object_text(exchange.body);
      identify(write, call.id(), number = reserve_ids(exchange, 1));
    } else if (operation == Operation::update) {
      fill_update(write, call);
    } else {
      write.action = Action::remove;
      write.id = call.id_in_body();
      write.wants_reply = options_.is_eshttp() && !write.waits_out;
    }
    Value id = Value::text(write.id);
    return conclude(exchange, operation, number, std::move(id),
                    cluster_->writer().write(std::move(write)));
  }

  Task<> conclude(Exchange& exchange, Operation operation, uint64_t number, Value id,
                  Task<Written> writing) {
    const Written written = co_await writing;
    if (written.error && operation == Operation::index) fail(exchange, *written.error, number);
    if (written.error) throw as_outage_if_denied(*written.error);

    if (operation != Operation::remove) {
      exchange.body = std::move(id);
    } else if (options_.is_eshttp()) {
      exchange.body = Value::text(written.reply.to_json());
    } else {
      exchange.body = written.status == 404 ? "NotFound" : "Deleted";
    }
  }

  static Task<Written> refused(Error failure) {
    co_return Written{.error = std::make_shared<const Error>(std::move(failure))};
  }

  Task<> write_all(Call call) {
    Exchange& exchange = call.exchange;
    std::vector<Entry> entries = entries_of(call);
    Write model = draft(call);
    model.wants_reply = !options_.is_eshttp() && !model.waits_out;
    model.index = call.optional_index();
    // The headers are those of a group's first message, which need not speak for the others.
    const bool index_is_scanned =
        options_.index.empty() && exchange.properties[scanned_property] == Value::text(model.index);
    const uint64_t first_id = reserve_ids(exchange, entries.size());

    List results;
    std::vector<Task<Written>> writes;
    writes.reserve(entries.size());
    for (Entry& entry : entries) {
      Write write = model;
      if (!entry.index.is_null() && (index_is_scanned || model.index.empty()))
        write.index = entry.index.to_bytes();
      entry.index = Value::text(write.index);
      try {
        write.routing = entry.routing.to_bytes();
        write.document = object_text(entry.body);
        identify(write, entry.id.to_bytes(), first_id + writes.size());
        const Value id = Value::text(write.id);
        writes.push_back(cluster_->writer().write(std::move(write)));
        results.push_back(id);
      } catch (const Error& failure) {
        writes.push_back(refused(failure));
        results.push_back({});
      }
    }

    std::shared_ptr<const Error> outage;
    std::vector<std::pair<size_t, Error>> rejected;
    for (size_t i = 0; i < writes.size(); ++i) {
      const Written written = co_await writes[i];
      if (written.error && written.error->code() != Code::bad_message) outage = written.error;
      if (written.error) rejected.emplace_back(i, *written.error);
      if (written.error || model.wants_reply)
        results.edit()[i] = model.wants_reply ? written.reply : Value();
    }
    if (outage) fail(exchange, *outage, first_id);
    if (!rejected.empty()) {
      const bool tells_caller = exchange.progress.guarded || exchange.pattern == Pattern::in_out;
      if (!singles || tells_caller) {
        fail(exchange,
             rejected[0].second.during(fmt::format("{} of {} documents were not written",
                                                   rejected.size(), entries.size())),
             first_id);
      }
      std::vector<Task<>> parts;
      parts.reserve(rejected.size());
      for (const auto& [i, reason] : rejected)
        parts.push_back(fail_alone(exchange, entries[i], reason));
      for (Task<>& part : parts) co_await part;
    }
    exchange.body = std::move(results);
  }

  Task<> fail_alone(const Exchange& whole, const Entry& entry, const Error& reason) {
    Exchange original{entry.body, whole.headers, whole.properties, whole.variables};
    for (const auto& [name, value] : {std::pair(id_header, entry.id),
                                      {routing_header, entry.routing},
                                      {index_header, entry.index}}) {
      value.is_null() ? void(original.headers.erase(name)) : original.headers.set(name, value);
    }
    if (!options_.is_eshttp())
      original.headers.erase(std::string(options_.header_prefix) + "IndexId");
    // A handler's useOriginalMessage must mean this document, not the whole group.
    Unit unit{whole.progress.unit->ack.share(), original.body, original.headers,
              whole.progress.unit->route};
    Exchange part = original;
    part.progress.unit = &unit;
    part.properties.set(rejection_property, reason.message());
    co_await singles->steps().process(part);
    if (part.error && part.error->code() != Code::stopped) co_await singles->park(part, original);
    if (!part.error || part.progress.parked) unit.ack.done();
  }

  std::shared_ptr<Cluster> cluster_;
  EndpointOptions options_;
};

struct Single final : Step {
  Task<> process(Exchange& exchange) override { return producer->write_alone(exchange); }
  Producer* producer = nullptr;
};

}  // namespace

StepPtr make_producer(Compiler& compiler, std::shared_ptr<Cluster> cluster,
                      EndpointOptions options) {
  // An endpoint made at run time is a route of its own, where nothing parked could be replayed.
  const bool may_park = options.operation.value_or(Operation::bulk) == Operation::bulk &&
                        compiler.route_id() != display_uri(compiler.node());
  auto producer = std::make_shared<Producer>(std::move(cluster), std::move(options));
  if (may_park) {
    const auto single = std::make_shared<Single>();
    single->producer = producer.get();
    producer->singles = compiler.inlet(compiler.handled(single));
  }
  return producer;
}

}  // namespace caravan::search
