#pragma once

#include "clients/search/bulk_writer.h"
#include "clients/search/document.h"
#include "engine/compiler.h"
#include "flow/turns.h"

// The eshttp:, elasticsearch: and opensearch: endpoints, which differ only in spelling.
namespace caravan::search {

// The writes come first.
enum class Operation : uint8_t {
  index,
  update,
  remove,
  bulk,
  get,
  multi_get,
  search,
  multi_search,
  exists,
  delete_index,
  ping,
  scan
};
// Either family's spelling, in any case. Throws `code`.
Operation parse_operation(std::string_view name, Code code);
inline bool is_write(Operation operation) { return operation <= Operation::bulk; }

// The headers that a scan sets and the writes read.
constexpr std::string_view id_header = "indexId";
constexpr std::string_view index_header = "indexName";
constexpr std::string_view routing_header = "indexRouting";
// The index that a scan read the message from.
constexpr std::string_view scanned_property = "CamelScannedIndex";

struct EndpointOptions {
  bool is_eshttp() const { return header_prefix.empty(); }

  std::string_view header_prefix;  // "CamelElasticsearch" or "CamelOpensearch"; none for eshttp.
  std::optional<Operation> operation;
  std::string index;
  bool preserves_ids = false;
  bool updates_with_document = false;
  int active_shards = Write::index_default;
  int size = -1;
  int from = -1;
  bool uses_scroll = false;
  int scroll_size = 1000;
  Duration keep_alive = 5min;
  Value query;
};

// What the endpoints with equal connection options share, so that their writes keep one order.
class Cluster final : public Service {
 public:
  Cluster(ClientOptions options, BulkLimits limits);

  Client& client() { return open().client; }
  BulkWriter& writer() { return open().writer; }
  Task<> stop() override;

  const IdMaker ids;
  uint64_t ids_made = 0;
  Turns entrance;  // Keeps a read in its place among overlapping writes.

 private:
  struct Open {
    Open(ClientOptions options, BulkLimits limits)
        : client(std::move(options)), writer(client, limits) {}
    Client client;
    BulkWriter writer;
  };
  Open& open();

  std::optional<Open> open_;
};

// An endpoint's options, as one message's headers change them.
class Call {
 public:
  Call(const EndpointOptions& options, Exchange& exchange) : options(options), exchange(exchange) {}

  // The header `name` in Camel's present spelling, or else its earlier one, `plain_name`.
  const Value& header(std::string_view name, std::string_view plain_name) const;
  Operation operation() const;
  // Empty if none is named.
  Bytes optional_index() const;
  Bytes index() const;
  Bytes id() const { return header("IndexId", id_header).to_bytes(); }
  // For the operations that take the id as the body.
  Bytes id_in_body() const;
  Bytes routing() const { return exchange.headers[routing_header].to_bytes(); }
  // The body as a map or list, whether it is one or is JSON text.
  Value structured_body() const;

  const EndpointOptions& options;
  Exchange& exchange;
};

// Text, bytes or a stream is parsed as JSON; anything else is given back.
Value structured(const Value& value);
// A refused login or right is no fault of the message, so the route holds it, as in an outage.
Error as_outage_if_denied(const Error& failure);

// Every operation that is not a write. Replaces the body.
Task<> perform_read(Client& client, Call call, Operation operation);

StepPtr make_producer(Compiler& compiler, std::shared_ptr<Cluster> cluster,
                      EndpointOptions options);
ConsumerPtr make_scan_consumer(std::shared_ptr<Cluster> cluster, EndpointOptions options);

}  // namespace caravan::search
