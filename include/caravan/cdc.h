#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/error.h"
#include "caravan/value.h"

// Reads the change logs of ScyllaDB tables. examples/cdc/printer.cpp shows it in use.
namespace caravan::cdc {

enum class OperationType : int8_t {
  partition_expired = -4,
  row_expired = -3,
  pre_image = 0,
  row_update,
  row_insert,
  row_delete,
  partition_delete,
  row_range_delete_inclusive_left_bound,
  row_range_delete_exclusive_left_bound,
  row_range_delete_inclusive_right_bound,
  row_range_delete_exclusive_right_bound,
  post_image,
};
enum class ColumnKind : uint8_t { partition_key, clustering_key, regular, static_column };

// "ROW_UPDATE", "PARTITION_KEY" and so on.
std::string_view name_of(OperationType operation);
std::string_view name_of(ColumnKind kind);

// A base table, not its log. Both names are spelt as the server stores them.
struct TableName {
  std::string keyspace;
  std::string name;
};

struct StreamId {
  std::string to_string() const;  // In hexadecimal.
  friend bool operator==(const StreamId&, const StreamId&) = default;

  std::string bytes;
};

struct ChangeTime {
  friend bool operator==(const ChangeTime&, const ChangeTime&) = default;

  std::string uuid;
  std::chrono::sys_time<std::chrono::microseconds> time;  // The write's timestamp.
};

// Shared by the rows that one write logged.
struct ChangeId {
  friend bool operator==(const ChangeId&, const ChangeId&) = default;

  StreamId stream_id;
  ChangeTime change_time;
};

struct ColumnDefinition {
  std::string name;
  ColumnKind base_table_kind;
  std::string log_type;   // "FROZEN<MAP<TIMEUUID, INT>>"
  std::string base_type;  // "LIST<INT>"
};

struct ChangeSchema {
  TableName table;
  std::vector<ColumnDefinition> non_cdc_columns;
};

// A typed getter gives nothing for null, and throws Error if the value is not of its type.
class Cell {
 public:
  explicit Cell(Value value) : value_(std::move(value)) {}

  const Value& value() const { return value_; }
  bool is_null() const { return value_.is_null(); }
  std::optional<bool> get_bool() const;
  std::optional<int32_t> get_int() const;
  std::optional<int64_t> get_long() const;
  std::optional<double> get_double() const;
  std::optional<std::string> get_string() const;  // Also a uuid, inet, date, time or duration.
  std::optional<Bytes> get_bytes() const;
  std::optional<std::chrono::sys_time<std::chrono::milliseconds>> get_timestamp() const;
  std::optional<List> get_list() const;  // Also a set or tuple.
  std::optional<Map> get_map() const;    // Also a user type.

 private:
  Value value_;
};

class Change;

// One row of a log. A copy may be kept, and used on any thread. Naming a column that the table
// lacks throws Error.
class RawChange {
 public:
  RawChange(std::shared_ptr<const Change> change, std::shared_ptr<const ChangeSchema> schema)
      : change_(std::move(change)), schema_(std::move(schema)) {}

  ChangeId id() const;
  OperationType operation_type() const;
  const ChangeSchema& schema() const { return *schema_; }
  std::optional<std::chrono::seconds> ttl() const;
  int batch_sequence_number() const;
  bool is_end_of_batch() const;

  // Null if the write left the column untouched, or deleted it.
  Cell cell(std::string_view column) const;
  bool is_deleted(std::string_view column) const;
  List deleted_elements(std::string_view column) const;
  // As `caravan cdc print --format json` writes it.
  std::string to_json() const;

 private:
  std::shared_ptr<const Change> change_;
  std::shared_ptr<const ChangeSchema> schema_;
};

// The change is done when the future is ready, or at once if it is empty: `return {};`. Its worker
// waits for that. After an exception, thrown or in the future, the change comes again.
using RawChangeConsumer = std::function<std::future<void>(const RawChange& change)>;
// Called once for each worker, with its number from 0.
using RawChangeConsumerProvider = std::function<RawChangeConsumer(size_t worker)>;

// Reads in threads of its own, from start() until stop() or its destruction. Within a generation of
// streams, all changes of a partition go to one worker; across generations they keep their order.
class Consumer {
 public:
  class Builder;
  static Builder builder();

  Consumer(Consumer&&) noexcept;
  Consumer& operator=(Consumer&&) noexcept;
  ~Consumer();

  // Throws Error if the cluster does not answer, or a table is missing or has no log.
  void start();
  // Waits until the reading ends, at until() or by a failure, which it throws.
  void wait();
  // Waits for the consumers' running calls, and saves the position. Not from within a consumer.
  void stop();

 private:
  struct Settings;
  class Running;
  explicit Consumer(const Settings& settings);

  std::unique_ptr<Settings> settings_;
  std::unique_ptr<Running> running_;
};

struct Consumer::Settings {
  std::vector<std::string> contact_points;
  std::vector<TableName> tables;
  RawChangeConsumerProvider provider;
  size_t workers = 1;
  std::string username;
  std::string password;
  std::chrono::milliseconds confidence{30'000};
  std::string from = "earliest";
  std::string until;
  std::string data_directory;
  std::string metadata_keyspace;
};

class Consumer::Builder {
 public:
  // "host" or "host:port".
  Builder& add_contact_point(std::string address);
  Builder& add_table(TableName table);
  // Shared by all workers, so it must be safe to call from several threads.
  Builder& with_consumer(RawChangeConsumer consumer);
  Builder& with_consumer_provider(RawChangeConsumerProvider provider);
  Builder& with_workers_count(size_t count);
  Builder& with_credentials(std::string username, std::string password);
  Builder& with_confidence_window(std::chrono::milliseconds window);
  // Keeps the position in this folder, and goes on from it.
  Builder& with_checkpoints(std::string data_directory);
  // For a cluster that stands in for Scylla.
  Builder& with_metadata_keyspace(std::string keyspace);
  // "earliest", "now", or a time in ISO 8601.
  Builder& from(std::string start);
  // "now", or a time.
  Builder& until(std::string end);

  // Throws Error unless there is a contact point, a table, a consumer and a worker.
  Consumer build() const { return Consumer(settings_); }

 private:
  Settings settings_;
};

}  // namespace caravan::cdc
