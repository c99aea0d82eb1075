// The public API: readers on one thread, and a thread for each of the user's consumers.

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "cdc/formats.h"
#include "cdc/reader.h"
#include "io/loop.h"
#include "store/local/data_directory.h"

namespace caravan::cdc {
namespace {

using Kind = Value::Kind;

bool holds(const Value& value, bool fits, std::string_view wanted) {
  if (!fits && !value.is_null())
    throw error(Code::bad_message, "the cell holds {}, not {}", value.kind_name(), wanted);
  return fits;
}

const Field& field_of(const Change& change, std::string_view column) {
  for (const Field& field : change.layout().fields) {
    if (field.name == column) return field;
  }
  throw error(Code::bad_message, "{} has no column '{}'", change.table().str(), printable(column));
}

std::shared_ptr<const ChangeSchema> schema_of(const Layout& layout) {
  ChangeSchema schema{{layout.table->keyspace, layout.table->name}};
  for (const Field& field : layout.fields) {
    const std::string logged = log_type_name(field.type);
    schema.non_cdc_columns.push_back({field.name.str(), field.kind, logged,
                                      field.is_list
                                          ? "LIST<" + log_type_name(field.type.parts[1]) + ">"
                                      : field.has_elements() ? to_upper(field.type.str())
                                                             : logged});
  }
  return std::make_shared<ChangeSchema>(std::move(schema));
}

// A loop on a thread of its own, which ends with this object.
class LoopThread {
 public:
  ~LoopThread() {
    loop.post([this] { quits_ = true; });
    thread_.join();
  }

  Loop loop;

 private:
  bool quits_ = false;
  std::thread thread_{[this] {
    const auto entered = loop.enter();
    loop.run_until([this] { return quits_; });
    loop.cancel_spawned();
  }};
};

}  // namespace

std::optional<bool> Cell::get_bool() const {
  if (!holds(value_, value_.kind() == Kind::boolean, "a boolean")) return {};
  return value_.to_bool();
}
std::optional<int32_t> Cell::get_int() const {
  const auto number = get_long();
  if (!holds(value_, number && std::in_range<int32_t>(*number), "a 32-bit integer")) return {};
  return static_cast<int32_t>(*number);
}
std::optional<int64_t> Cell::get_long() const {
  if (!holds(value_, value_.kind() == Kind::integer, "an integer")) return {};
  return value_.to_integer();
}
std::optional<double> Cell::get_double() const {
  if (!holds(value_, value_.is_number(), "a number")) return {};
  return value_.to_real();
}
std::optional<std::string> Cell::get_string() const {
  if (!holds(value_, value_.is_text(), "text")) return {};
  return value_.to_string();
}
std::optional<Bytes> Cell::get_bytes() const {
  if (!holds(value_, value_.kind() == Kind::bytes, "bytes")) return {};
  return value_.to_bytes();
}
std::optional<std::chrono::sys_time<Duration>> Cell::get_timestamp() const {
  if (!holds(value_, value_.kind() == Kind::time, "a timestamp")) return {};
  return std::chrono::sys_time<Duration>(Duration(value_.to_integer()));
}
std::optional<List> Cell::get_list() const {
  if (!holds(value_, value_.is_list(), "a list")) return {};
  return value_.to_list();
}
std::optional<Map> Cell::get_map() const {
  if (!holds(value_, value_.is_map(), "a map")) return {};
  return value_.to_map();
}

std::string StreamId::to_string() const { return to_upper(to_hex(bytes)); }

ChangeId RawChange::id() const {
  using std::chrono::microseconds;
  return {{std::string(change_->stream())},
          {change_->value(change_->layout().time).to_string(),
           std::chrono::sys_time<microseconds>(microseconds(change_->microseconds()))}};
}
OperationType RawChange::operation_type() const { return change_->operation(); }
std::optional<std::chrono::seconds> RawChange::ttl() const {
  return std::optional<std::chrono::seconds>(change_->ttl());
}
int RawChange::batch_sequence_number() const { return static_cast<int>(change_->sequence()); }
bool RawChange::is_end_of_batch() const { return change_->ends_batch(); }
Cell RawChange::cell(std::string_view column) const {
  return Cell(change_->value(field_of(*change_, column).value));
}
bool RawChange::is_deleted(std::string_view column) const {
  return change_->is_deleted(field_of(*change_, column));
}
List RawChange::deleted_elements(std::string_view column) const {
  const auto removed = field_of(*change_, column).removed;
  return removed && change_->cell(*removed) ? change_->value(*removed).to_list() : List();
}
std::string RawChange::to_json() const {
  std::string text;
  write_json(text, *change_);
  return text;
}

class Consumer::Running {
 public:
  explicit Running(const Settings& settings) : settings_(settings), workers_(settings.workers) {
    for (size_t i = 0; i < workers_.size(); ++i) workers_[i].consumer = settings.provider(i);
    reading_.loop.post([this] { reading_.loop.spawn(run()); });
  }
  ~Running() { stop(); }

  void stop() {
    std::call_once(stopping_, [this] {
      stops_ = true;
      reading_.loop.post([this] { stop_asked_.wake_all(); });
      ended.wait();
      workers_.clear();
    });
  }

 private:
  struct Worker {
    RawChangeConsumer consumer;
    LoopThread thread;
  };

  Task<> run() {
    try {
      co_await read();
      end_.set_value();
    } catch (...) {
      if (!has_started_) start_.set_exception(std::current_exception());
      end_.set_exception(std::current_exception());
    }
  }

  Task<> read() {
    cql::Session session({.contact_points = Address::parse_list(join(settings_.contact_points, ","),
                                                                cql::default_port),
                          .username = settings_.username,
                          .password = settings_.password});
    store::DataDirectory folder(settings_.data_directory);
    ReaderOptions options{.confidence = settings_.confidence, .name = "consumer"};
    options.set_span(settings_.from, settings_.until);
    if (!settings_.data_directory.empty()) {
      folder.create();
      options.checkpoints = &folder.key_value();
    }
    std::deque<Log> logs;
    std::deque<Reader> readers;
    for (const TableName& table : settings_.tables) {
      co_await logs.emplace_back(session, table.keyspace, table.name, settings_.metadata_keyspace)
          .open();
      readers.emplace_back(logs.back(), options);
    }
    has_started_ = true;
    start_.set_value();

    std::vector<Task<>> tasks;
    for (Reader& reader : readers)
      tasks.push_back(reader.run(std::bind_front(&Running::hand_over, this)));
    co_await first_of(all_of(std::move(tasks)), until_stopped());
    for (Reader& reader : readers) co_await reader.save();
  }

  Task<> until_stopped() {
    while (!stops_) co_await stop_asked_.wait();
  }

  Task<> hand_over(std::vector<Change> changes, Ack ack) {
    std::vector<std::vector<Change>> shares(workers_.size());
    for (Change& change : changes)
      shares[TextHash()(change.stream()) % shares.size()].push_back(std::move(change));
    std::vector<Task<>> calls;
    for (size_t i = 0; i < shares.size(); ++i) {
      if (shares[i].empty()) continue;
      Worker& worker = workers_[i];
      calls.push_back(run_on(worker.thread.loop, [this, &worker, share = std::move(shares[i])] {
        return consume(worker.consumer, share);
      }));
    }
    try {
      co_await all_of(std::move(calls));
      ack.done();
    } catch (const Error&) {
      if (!stops_) throw;
    }
  }

  // Blocks the worker's thread.
  Task<> consume(const RawChangeConsumer& consumer, const std::vector<Change>& changes) const {
    const Layout* layout = nullptr;
    std::shared_ptr<const ChangeSchema> schema;
    for (const Change& change : changes) {
      if (std::exchange(layout, &change.layout()) != &change.layout()) schema = schema_of(*layout);
      const RawChange raw(std::make_shared<Change>(change), schema);
      for (Backoff backoff; !offer(consumer, raw);) ended.wait_for(backoff.next());
    }
    co_return;
  }

  // False if the consumer fails.
  bool offer(const RawChangeConsumer& consumer, const RawChange& change) const {
    check_stop();
    try {
      std::future<void> done = consumer(change);
      if (!done.valid()) return true;
      while (done.wait_for(100ms) == std::future_status::timeout) check_stop();
      done.get();
      return true;
    } catch (...) {
      check_stop();
      log::warn("cdc", "a consumer failed, trying again: {}", Error::current().message());
      return false;
    }
  }

  void check_stop() const {
    if (stops_ || ended.wait_for(0s) == std::future_status::ready)
      throw Error(Code::stopped, "the consumer is stopping");
  }

  const Settings settings_;
  std::promise<void> start_;
  std::promise<void> end_;
  bool has_started_ = false;
  std::atomic<bool> stops_ = false;
  std::once_flag stopping_;
  Signal stop_asked_;

 public:
  const std::shared_future<void> started = start_.get_future();
  const std::shared_future<void> ended = end_.get_future();

 private:
  LoopThread reading_;
  std::deque<Worker> workers_;
};

Consumer::Consumer(const Settings& settings) : settings_(std::make_unique<Settings>(settings)) {
  if (settings.contact_points.empty() || settings.tables.empty() || !settings.provider ||
      settings.workers == 0 || settings.confidence < 0ms) {
    throw Error(Code::bad_config,
                "a CDC consumer needs a contact point, a table, a consumer, at least one worker, "
                "and a confidence window that is not negative");
  }
}
Consumer::Consumer(Consumer&&) noexcept = default;
Consumer& Consumer::operator=(Consumer&&) noexcept = default;
Consumer::~Consumer() = default;

Consumer::Builder Consumer::builder() { return {}; }

void Consumer::start() {
  stop();
  running_ = std::make_unique<Running>(*settings_);
  running_->started.get();
}
void Consumer::wait() {
  if (running_) running_->ended.get();
}
void Consumer::stop() {
  if (running_) running_->stop();
}

using Builder = Consumer::Builder;

Builder& Builder::add_contact_point(std::string address) {
  settings_.contact_points.push_back(std::move(address));
  return *this;
}
Builder& Builder::add_table(TableName table) {
  settings_.tables.push_back(std::move(table));
  return *this;
}
Builder& Builder::with_consumer(RawChangeConsumer consumer) {
  const auto shared = std::make_shared<RawChangeConsumer>(std::move(consumer));
  return with_consumer_provider([shared](size_t) { return RawChangeConsumer(std::ref(*shared)); });
}
Builder& Builder::with_consumer_provider(RawChangeConsumerProvider provider) {
  settings_.provider = std::move(provider);
  return *this;
}
Builder& Builder::with_workers_count(size_t count) {
  settings_.workers = count;
  return *this;
}
Builder& Builder::with_credentials(std::string username, std::string password) {
  settings_.username = std::move(username);
  settings_.password = std::move(password);
  return *this;
}
Builder& Builder::with_confidence_window(std::chrono::milliseconds window) {
  settings_.confidence = window;
  return *this;
}
Builder& Builder::with_checkpoints(std::string data_directory) {
  settings_.data_directory = std::move(data_directory);
  return *this;
}
Builder& Builder::with_metadata_keyspace(std::string keyspace) {
  settings_.metadata_keyspace = std::move(keyspace);
  return *this;
}
Builder& Builder::from(std::string start) {
  settings_.from = std::move(start);
  return *this;
}
Builder& Builder::until(std::string end) {
  settings_.until = std::move(end);
  return *this;
}

}  // namespace caravan::cdc
