#include "cdc/indexer.h"

#include <algorithm>
#include <deque>

#include "cdc/documents.h"
#include "clients/cql/scan.h"

namespace caravan::cdc {
namespace {

constexpr int64_t second = 1'000'000;
constexpr size_t most_at_once = 1000;  // Partitions in a sweep, ids in a search, notes in a write.

template <class Attempt>
auto patiently(Attempt attempt) -> decltype(attempt()) {
  for (Backoff backoff;; co_await sleep(backoff.next())) {
    try {
      co_return co_await attempt();
    } catch (const Error& failure) {
      // A search that shards dropped out of, or whose scroll was lost, is `corrupt`.
      if (failure.code() == Code::denied || failure.code() == Code::bad_config ||
          failure.code() == Code::bad_message)
        throw;
      log::warn("cdc", "the index is unavailable, trying again: {}", failure.message());
    }
  }
}

bool same_fields(const Bytes& left, const Bytes& right) {
  if (left == right) return true;
  const Map ours = Value::from_json(left).to_map();
  const Map theirs = Value::from_json(right).to_map();
  const auto all_in = [](const Map& some, const Map& other) {
    return std::ranges::all_of(some, [&](const Map::Entry& field) {
      return field.value.to_json() == other[field.key].to_json();
    });
  };
  return all_in(ours, theirs) && all_in(theirs, ours);
}

}  // namespace

Indexer::Indexer(Log& log, const search::IndexUrl& url, ReaderOptions options)
    : log_(log),
      options_(std::move(options)),
      index_(url.name),
      select_(fmt::format("SELECT * FROM {} WHERE {}", table().identifier(),
                          key_condition(table(), table().primary_key().size()))),
      client_(url.client),
      writer_(client_, {}) {}

Task<std::string> Indexer::create() {
  return patiently([this] { return try_to_create(); });
}

Task<std::string> Indexer::try_to_create() {
  const std::string place = search::path(index_);
  const http::Response found = co_await client_.send({"GET", place + "/_settings"});
  const Map properties = properties_of(table());
  if (found.status == 404) {
    co_await client_.call(
        {"PUT", place,
         Map{{"mappings", Map{{"date_detection", false}, {"properties", properties}}}}});
  } else {
    co_await client_.call(
        {"PUT", place + "/_mapping",
         Map{{"properties", Map{{partition_field, properties[partition_field]}}}}});
  }
  const Map indices = (co_await client_.call({"GET", place + "/_settings"})).to_map();
  if (indices.size() != 1)
    throw error(Code::bad_config, "{} does not name exactly one index", printable(index_));
  co_return indices.begin()->value["settings"]["index"]["uuid"].to_string();
}

Task<> Indexer::refresh() {
  const Value reply = co_await client_.call({"POST", search::path(index_) + "/_refresh"});
  // The total is no guide, as it counts replicas that have no node.
  if (reply["_shards"]["failed"].to_integer() > 0)
    throw Error(Code::unavailable, "some shards could not be refreshed");
}

Task<> Indexer::each_hit(Map request, std::function<Task<>(const search::Hit&)> visit) {
  co_await patiently([&]() -> Task<> {
    co_await refresh();
    search::Scan scan(client_, {.index = index_.str(), .request = request, .page_size = 500});
    for (;;) {
      std::vector<search::Hit> hits;
      try {
        hits = co_await scan.next();
      } catch (const Error& failure) {
        // A restart forgets the scroll. Whether the index is still there, refresh() will tell.
        if (scan.total() == 0) throw;
        throw Error(Code::unavailable, failure.message());
      }
      if (hits.empty()) break;
      for (const search::Hit& hit : hits) co_await visit(hit);
    }
    co_await scan.close();
  });
}

Task<> Indexer::acknowledged(std::function<Task<>(const Ack&)> work) {
  const auto promise = std::make_shared<Promise<>>();
  Task<> settled = promise->task();
  Ack ack([promise](Outcome outcome, const Error* failure) {
    if (outcome == Outcome::done) return promise->set();
    promise->fail(failure ? *failure : Error(Code::stopped, "a row was not indexed"));
  });
  co_await work(ack);
  ack.done();
  co_await settled;
}

Task<> Indexer::follow(Reader& reader, store::KeyValue& state) {
  state_ = &state;
  expiry_prefix_ = reader.state_key() + "expiry/";
  const auto expire = [this]() -> Task<> {
    for (;; co_await sleep(1s)) co_await renew_expired();
  };
  const auto read = [&]() -> Task<> {
    co_await first_of(
        reader.run(
            [this](auto changes, Ack ack) { return handle(std::move(changes), std::move(ack)); },
            [this](int64_t time, Ack ack) { return snapshot(time, std::move(ack)); }),
        expire());
    co_await renew_expired();
  };
  co_await first_of(read(), sweep_partitions());
}

Task<> Indexer::handle(std::vector<Change> changes, Ack ack) {
  std::vector<store::KeyValue::Change> notes;
  std::vector<std::string> keys;
  for (const Change& change : changes) {
    if (change.is_image()) continue;
    std::string key = change.key();
    if (change.is_range_bound()) key.resize(partition_of(table(), key).size());
    // The server counts from when the write arrived, which is within the confidence window.
    if (const int64_t ttl = change.ttl().value_or(0); ttl > 0)
      note_expiry(notes, key,
                  change.microseconds() + ttl * second + options_.confidence.count() * 1000);
    keys.push_back(std::move(key));
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (std::string& key : keys) co_await touch(std::move(key), ack.share());
  co_await keep_notes(std::move(notes));
  ack.done();
}

Task<> Indexer::snapshot(int64_t time, Ack ack) {
  const std::shared_ptr<const BaseTable> base = log_.table();
  const auto logged = co_await cql::through_outages(
      "cdc", [&] { return log_.session().prepare_anew("SELECT * FROM " + log_.identifier()); });
  std::vector<std::string> selection;
  for (const auto& columns : {base->primary_key(), base->others}) {
    for (const cql::Column& column : columns) selection.push_back(cql::quoted(column.name));
  }
  const size_t columns = selection.size();
  for (const cql::Column& column : base->others) {
    const Bytes removed("cdc$deleted_elements_" + column.name.str());
    if (std::ranges::count(logged->columns, removed, &cql::Column::name) == 0)
      selection.push_back("TTL(" + cql::quoted(column.name) + ")");
  }
  cql::TableScan scan(log_.session(), *base,
                      {.selection = join(selection, ", "),
                       .options = {.consistency = options_.consistency, .page_size = 2000}});
  while (const auto page = co_await scan.next()) {
    std::vector<store::KeyValue::Change> notes;
    for (size_t row = 0; row < page->size(); ++row) {
      const std::string key = key_of(*base, *page, row);
      if (!names_row(*base, key)) continue;
      for (size_t i = columns; i < selection.size(); ++i) {
        if (page->cells(row)[i])
          note_expiry(notes, key, epoch_microseconds() + page->value(row, i).to_integer() * second);
      }
      co_await writes_.room();
      Acks acks;
      acks.push_back(ack.share());
      running_.add(
          write(id_of(*base, key), document_of(*base, *page, row, columns), time, std::move(acks)));
    }
    co_await keep_notes(std::move(notes));
  }
  ack.done();
}

Task<> Indexer::touch(std::string key, Ack ack) {
  if (!names_row(table(), key)) {
    while (partition_acks_ >= most_at_once) co_await swept_.wait();
    ++partition_acks_;
    partitions_[key].push_back(std::move(ack));
    to_sweep_.wake_all();
    co_return;
  }
  while (!reads_.has_room() || !writes_.has_room())
    co_await (reads_.has_room() ? writes_.room() : reads_.room());
  const auto [entry, is_new] = rows_.try_emplace(key);
  entry->second.push_back(std::move(ack));
  entry->second.push_back(under_way_.share());
  if (is_new) running_.add(renew(std::move(key)));
}

Task<cql::Result> Indexer::read_row(const std::string& key) {
  cql::Statement select(co_await log_.session().prepare(select_));
  for (const std::string_view cell : cells_of(key)) select.add_raw(cell);
  co_return co_await log_.session().execute(select, {.consistency = options_.consistency});
}

// One read of a key is open at a time, and the writer keeps the order of a document's writes.
Task<> Indexer::renew(std::string key) {
  const Window::Place place = reads_.take(0);
  for (Acks acks; !(acks = std::exchange(rows_[key], {})).empty();) {
    try {
      const int64_t version = safe_time();
      const cql::Result row = co_await cql::through_outages("cdc", [&] { return read_row(key); });
      running_.add(
          write(id_of(table(), key),
                row.size() == 0 ? Bytes() : document_of(table(), row, 0, row.columns().size()),
                version, std::move(acks)));
    } catch (const Error& failure) {
      for (Ack& ack : acks) ack.settle(Outcome::reject, &failure);
    }
  }
  rows_.erase(key);
}

Task<> Indexer::write(std::string id, Bytes document, std::optional<int64_t> version, Acks acks) {
  using Action = search::Write::Action;
  const Window::Place place = writes_.take(document.size());
  const search::Written written =
      co_await writer_.write({.action = document.empty() ? Action::remove : Action::index,
                              .index = index_,
                              .id = Bytes(std::move(id)),
                              .document = document,
                              .version = version});
  ++(written.error ? counts_.rejected : document.empty() ? counts_.removed : counts_.written);
  if (written.error) log::error("cdc", "{}", written.error->message());
  for (Ack& ack : acks) ack.done();
}

// A row that the index lacks is still to come from the log, so only those it has are read again.
Task<> Indexer::sweep_partitions() {
  for (;;) {
    while (partitions_.empty()) co_await to_sweep_.wait();
    auto partitions = std::exchange(partitions_, {});
    partition_acks_ = 0;
    swept_.wake_all();
    const auto drained = std::exchange(drained_, std::make_shared<Promise<>>());
    Task<> draining = drained->task();
    std::exchange(under_way_, watch_renewals()).done();
    co_await draining;

    List ids;
    for (const auto& [key, acks] : partitions) ids.push_back(id_of(table(), key));
    co_await acknowledged([&](const Ack& ack) {
      return each_hit({{"query", Map{{"terms", Map{{partition_field, ids}}}}}},
                      [&](const search::Hit& hit) -> Task<> {
                        const auto key = key_in(table(), hit.source);
                        return key ? touch(*key, ack.share()) : Task<>();
                      });
    });
    for (auto& [key, acks] : partitions) {
      for (Ack& ack : acks) ack.done();
    }
  }
}

Ack Indexer::watch_renewals() {
  return Ack([drained = drained_](Outcome, const Error*) { drained->set(); });
}

void Indexer::note_expiry(std::vector<store::KeyValue::Change>& notes, const std::string& key,
                          int64_t time) const {
  const int64_t due = time / second + 2;
  if (due * second < epoch_microseconds()) return;
  std::string name = fmt::format("{}{:012}/{}/{}", expiry_prefix_, due, names_row(table(), key),
                                 id_of(table(), key));
  if (notes.empty() || notes.back().key != name) notes.push_back({std::move(name), key});
}

Task<> Indexer::keep_notes(std::vector<store::KeyValue::Change> notes) {
  for (auto next = notes.begin(); next != notes.end();) {
    const auto end = next + std::min<ptrdiff_t>(most_at_once, notes.end() - next);
    co_await state_->write({std::exchange(next, end), end});
  }
}

Task<> Indexer::renew_expired() {
  for (std::string after;;) {
    const std::string limit =
        fmt::format("{}{:012}", expiry_prefix_, epoch_microseconds() / second);
    auto due = co_await state_->scan(expiry_prefix_, after, most_at_once);
    std::erase_if(due, [&](const auto& note) { return note.first >= limit; });
    if (due.empty()) co_return;
    after = due.back().first;
    co_await acknowledged([&](const Ack& ack) -> Task<> {
      for (const auto& [name, key] : due) co_await touch(key, ack.share());
    });
    std::vector<store::KeyValue::Change> done;
    for (const auto& [name, key] : due) done.push_back({name, std::nullopt});
    co_await keep_notes(std::move(done));
  }
}

Task<> Indexer::verify(Report report, bool repairs) {
  const std::string place = search::path(index_);
  co_await refresh();
  const Value counted = co_await client_.call({"GET", place + "/_count"});
  search::check_shards(counted);
  int64_t unmatched = counted["count"].to_integer();

  const auto compare = [&](const cql::Result& page, const Ack& ack) -> Task<> {
    List ids;
    for (size_t row = 0; row < page.size(); ++row)
      ids.push_back(id_of(table(), key_of(table(), page, row)));
    const http::Response reply = co_await client_.send(
        {"POST", place + "/_search",
         Map{{"size", ids.size()}, {"query", Map{{"ids", Map{{"values", ids}}}}}}});
    if (!reply.ok()) throw search::refusal(reply);
    std::vector<search::Hit> hits;
    search::check_shards(search::parse_page(reply.body, hits));
    std::unordered_map<std::string_view, Bytes> found;
    for (const search::Hit& hit : hits) found.emplace(hit.id.view(), hit.source);
    for (size_t row = 0; row < page.size(); ++row) {
      const std::string key = key_of(table(), page, row);
      if (!names_row(table(), key)) continue;
      ++counts_.compared;
      const auto document = found.find(ids[row].view());
      if (document != found.end()) {
        --unmatched;
        if (same_fields(document_of(table(), page, row, page.columns().size()), document->second))
          continue;
      }
      ++counts_.differences;
      report(document == found.end() ? "missing" : "different", ids[row].view());
      if (repairs) co_await touch(key, ack.share());
    }
  };
  const auto check_row_exists = [&](const search::Hit& hit, const Ack& ack) -> Task<> {
    const auto key = key_in(table(), hit.source);
    const bool is_ours = key && hit.id == id_of(table(), *key);
    if (is_ours &&
        (co_await cql::through_outages("cdc", [&] { return read_row(*key); })).size() > 0)
      co_return;
    ++counts_.differences;
    report("extra", hit.id);
    if (!repairs) co_return;
    co_await (is_ours ? touch(*key, ack.share()) : write(hit.id.str(), {}, std::nullopt, {}));
  };

  co_await acknowledged([&](const Ack& ack) -> Task<> {
    cql::TableScan scan(
        log_.session(), table(),
        {.options = {.consistency = options_.consistency, .page_size = most_at_once}});
    while (const auto page = co_await scan.next()) co_await compare(*page, ack);
  });
  if (unmatched == 0) co_return;
  co_await acknowledged([&](const Ack& ack) -> Task<> {
    std::deque<Task<>> checks;
    const auto check = [&](search::Hit hit) -> Task<> { co_await check_row_exists(hit, ack); };
    co_await each_hit({}, [&](const search::Hit& hit) -> Task<> {
      checks.push_back(check(hit));
      for (; checks.size() > 64; checks.pop_front()) co_await checks.front();
    });
    for (Task<>& last : checks) co_await last;
  });
}

}  // namespace caravan::cdc
