#pragma once

#include "cdc/reader.h"
#include "flow/window.h"

namespace caravan::cdc {

// Replays a log on the table of the same name in another cluster or keyspace. Each write keeps its
// timestamp, so neither their order nor a repetition changes the result.
class Replicator {
 public:
  enum class Mode : uint8_t { delta, preimage, postimage };

  Replicator(Log& log, cql::Session& target, std::string keyspace, Mode mode,
             cql::Consistency consistency);

  // Throws Code::bad_config unless the log and the target suit the mode. Gives the target's id.
  Task<std::string> check();
  Task<> handle(std::vector<Change> changes, Ack ack);

  uint64_t inconsistencies() const { return inconsistencies_; }

 private:
  // A statement with its values. One that is absent leaves its column as it is.
  struct Write {
    void bind_key(const Change& change, size_t length);
    void bind(cql::Cell cell) { values.emplace_back(std::in_place, cell); }

    std::string query;
    std::vector<std::optional<std::optional<std::string>>> values;
  };
  using Writes = std::vector<Write>;

  Writes translate(Batch batch) const;
  void write_row(Writes& writes, const Change& row, const Change& delta) const;
  void write_elements(Writes& writes, const Change& row, const Field& field, int64_t ttl) const;
  Write update(const Change& row, int64_t ttl, std::string_view assignments,
               std::initializer_list<cql::Cell> cells) const;
  Write delete_range(const Change& left, const Change& right) const;
  Task<cql::Result> execute(const Write& write, cql::Options options);
  Task<> apply(Write write, int64_t time, Ack ack);
  Task<> compare(const Change& image);

  Log& log_;
  cql::Session& target_;
  const cql::Table name_;
  const std::string table_;  // As an identifier.
  const Mode mode_;
  const cql::Consistency consistency_;
  uint64_t inconsistencies_ = 0;
  Window window_{256};
  Tasks running_;
};

}  // namespace caravan::cdc
