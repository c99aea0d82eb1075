#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/destination.h"

// OpenWire 11 and 12 as structures. fields() lists what is on the wire, in order, for both
// directions. Views point into a frame, or into what the sender keeps.
namespace caravan::broker::openwire {

enum class Type : uint8_t {
  null = 0,
  wire_format = 1,
  broker_info = 2,
  connection_info = 3,
  session_info = 4,
  consumer_info = 5,
  producer_info = 6,
  transaction_info = 7,
  destination_info = 8,
  remove_subscription = 9,
  keep_alive = 10,
  shutdown = 11,
  remove = 12,
  flush = 15,
  connection_error = 16,
  consumer_control = 17,
  connection_control = 18,
  producer_ack = 19,
  pull = 20,
  dispatch = 21,
  ack = 22,
  plain_message = 23,
  bytes_message = 24,
  map_message = 25,
  object_message = 26,
  stream_message = 27,
  text_message = 28,
  blob_message = 29,
  response = 30,
  exception_response = 31,
  array_response = 33,
  integer_response = 34,
  queue = 100,  // The other kinds follow, in the order of Destination::Kind.
  message_id = 110,
  local_transaction = 111,
  xa_transaction = 112,
  connection_id = 120,
  session_id = 121,
  consumer_id = 122,
  producer_id = 123,
  broker_id = 124,
};

constexpr bool is_message(Type type) {
  return type >= Type::plain_message && type <= Type::blob_message;
}

// A string as it is on the wire, in Java's modified UTF-8. A std::string field is real UTF-8. For
// both, empty stands for null.
using JavaText = std::string_view;

// Bytes with a length. A sender may give them in two parts.
struct Octets {
  bool present = false;
  std::string_view data;
  std::string_view more;
};

// Last fields that Caravan does not read, and writes as `size` bytes of null, false or 0.
struct Unused {
  size_t size;
};
// An array of ids that Caravan skips, and writes as null.
struct Path {};
// An object of any type, already encoded. Nothing after one that is not null is read.
struct Attachment {
  std::string_view encoded;
};
// The rest of a frame.
struct Rest {
  std::string_view encoded;
};

// Names a connection, session, consumer, producer or broker.
struct Id {
  Type type = Type::null;
  JavaText connection;
  int64_t session = 0;
  int64_t value = 0;
};

struct MessageId {
  static constexpr Type type = Type::message_id;
  void fields(auto& io) { io(text, producer, sequence, broker_sequence); }

  JavaText text;  // If given, it is the JMSMessageID.
  Id producer;
  int64_t sequence = 0;
  int64_t broker_sequence = 0;
};

// A local or XA id from its type byte on, which is only compared and repeated. Empty is none.
struct TransactionId {
  bool is_xa() const { return encoded.starts_with(static_cast<char>(Type::xa_transaction)); }
  std::string_view encoded;
};

struct Throwable {
  std::string java_class;  // Empty for none.
  std::string message;
};

// Every command but the first begins with this.
struct Header {
  Type type = Type::null;
  int32_t id = 0;
  bool wants_response = false;
};

struct WireMessage {
  void fields(auto& io) {
    io(producer, destination, transaction, original_destination, id, TransactionId{}, group,
       group_sequence, correlation_id, persistent, expires, priority, reply_to, timestamp, jms_type,
       content, properties, attachment, Id{}, compressed, redeliveries, Path{}, int64_t{}, user,
       bool{}, bool{}, Path{}, arrived, int64_t{}, bool{});
    if (type == Type::blob_message) io(blob_url, blob_type, blob_is_brokers);
  }

  Type type = Type::plain_message;
  Id producer;
  Destination destination;
  TransactionId transaction;
  Destination original_destination;
  MessageId id;
  std::string group;
  int32_t group_sequence = 0;
  std::string correlation_id;
  bool persistent = false;
  int64_t expires = 0;
  uint8_t priority = 0;
  Destination reply_to;
  int64_t timestamp = 0;
  std::string jms_type;
  Octets content;
  Octets properties;
  Attachment attachment;
  bool compressed = false;
  int32_t redeliveries = 0;
  std::string user;
  int64_t arrived = 0;
  std::string blob_url;
  std::string blob_type;
  bool blob_is_brokers = false;
};

template <Type which>
struct Bare {
  static constexpr Type type = which;
  void fields(auto& /*io*/) {}
};
using KeepAlive = Bare<Type::keep_alive>;
using Shutdown = Bare<Type::shutdown>;

struct BrokerInfo {
  static constexpr Type type = Type::broker_info;
  void fields(auto& io) { io(id, JavaText{}, Path{}, name, Unused{15}); }

  Id id;
  JavaText name;
};

struct ConnectionInfo {
  static constexpr Type type = Type::connection_info;
  void fields(auto& io) {
    io(id, client_id, password, user, Path{}, bool{}, bool{}, bool{}, fails_over, is_reconnect,
       Unused{1});
  }

  Id id;
  std::string client_id;
  std::string password;
  std::string user;
  bool fails_over = false;
  bool is_reconnect = false;
};

struct SessionInfo {
  static constexpr Type type = Type::session_info;
  void fields(auto& io) { io(id); }

  Id id;
};

struct ConsumerInfo {
  static constexpr Type type = Type::consumer_info;
  void fields(auto& io) {
    io(id, browses, destination, prefetch, int32_t{}, dispatches_async, selector, JavaText{},
       durable_name, no_local, exclusive, bool{}, priority, Path{}, Attachment{}, is_bridge,
       Unused{3});
  }

  Id id;
  bool browses = false;
  Destination destination;
  int32_t prefetch = 0;
  bool dispatches_async = true;
  std::string selector;
  std::string durable_name;
  bool no_local = false;
  bool exclusive = false;
  int8_t priority = 0;
  bool is_bridge = false;
};

struct ProducerInfo {
  static constexpr Type type = Type::producer_info;
  void fields(auto& io) { io(id, destination, Path{}, bool{}, window); }

  Id id;
  Destination destination;
  int32_t window = 0;
};

struct TransactionInfo {
  enum class Step : uint8_t {
    begin,
    prepare,
    commit,
    commit_prepared,
    rollback,
    recover,
    forget,
    end
  };
  static constexpr Type type = Type::transaction_info;
  void fields(auto& io) { io(connection, id, step); }

  Id connection;
  TransactionId id;
  Step step = Step::begin;
};

struct DestinationInfo {
  static constexpr Type type = Type::destination_info;
  void fields(auto& io) { io(connection, destination, removes, Unused{9}); }

  Id connection;
  Destination destination;
  bool removes = false;
};

struct RemoveSubscription {
  static constexpr Type type = Type::remove_subscription;
  void fields(auto& io) { io(Id{}, name, Unused{1}); }

  std::string name;
};

struct Remove {
  static constexpr Type type = Type::remove;
  static constexpr int64_t none_seen = -1;
  static constexpr int64_t unknown = -2;
  void fields(auto& io) { io(id, last_seen); }

  Id id;
  int64_t last_seen = unknown;  // The broker_sequence of the last message that the program got.
};

struct ConnectionError {
  static constexpr Type type = Type::connection_error;
  void fields(auto& io) { io(cause, Unused{1}); }

  Throwable cause;
};

struct ConsumerControl {
  static constexpr Type type = Type::consumer_control;
  void fields(auto& io) { io(destination, closes, consumer, prefetch, Unused{3}); }

  Destination destination;
  bool closes = false;
  Id consumer;
  int32_t prefetch = 0;
};

struct ProducerAck {
  static constexpr Type type = Type::producer_ack;
  void fields(auto& io) { io(producer, size); }

  Id producer;
  int32_t size = 0;
};

struct Pull {
  static constexpr Type type = Type::pull;
  void fields(auto& io) { io(consumer, destination, timeout, Unused{2}); }

  Id consumer;
  Destination destination;
  int64_t timeout = 0;  // Milliseconds; 0 is for ever, and -1 not at all.
};

struct Dispatch {
  static constexpr Type type = Type::dispatch;
  void fields(auto& io) { io(consumer, destination, message, redeliveries); }

  Id consumer;
  Destination destination;
  std::optional<WireMessage> message;  // None ends a pull or a browse.
  int32_t redeliveries = 0;
};

struct MessageAck {
  enum class Kind : uint8_t { delivered, poison, range, redelivered, single, unmatched, expired };
  static constexpr Type type = Type::ack;
  void fields(auto& io) { io(destination, transaction, consumer, kind, first, last, count, cause); }

  Destination destination;
  TransactionId transaction;
  Id consumer;
  Kind kind = Kind::single;
  std::optional<MessageId> first;
  std::optional<MessageId> last;
  int32_t count = 1;
  Throwable cause;
};

struct Response {
  void fields(auto& io) {
    io(request);
    if (type == Type::exception_response) io(failure);
    io(result);
  }

  Type type = Type::response;
  int32_t request = 0;
  Throwable failure;
  Rest result;
};

}  // namespace caravan::broker::openwire
