#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caravan::broker {

// A queue or topic, named as in ActiveMQ: `.` separates segments, `*` stands for one segment and a
// final `>` for any number, and commas join several destinations into one.
struct Destination {
  // Stored data holds these numbers.
  enum class Kind : uint8_t { queue, topic, temporary_queue, temporary_topic };
  static constexpr size_t max_name = 4096;

  static Destination queue(std::string name) { return {Kind::queue, std::move(name)}; }
  static Destination topic(std::string name) { return {Kind::topic, std::move(name)}; }
  // "queue://a", "topic://a", "temp-queue://a", "temp-topic://a", or a name of the `usual` kind.
  static Destination parse(std::string_view text, Kind usual = Kind::queue);
  // The form that parse() reads.
  std::string str() const;

  bool empty() const { return name.empty(); }
  bool is_queue() const { return kind == Kind::queue || kind == Kind::temporary_queue; }
  bool is_temporary() const { return kind >= Kind::temporary_queue; }
  bool is_composite() const { return name.find(',') != std::string::npos; }
  bool has_wildcard() const;
  // The distinct destinations between the commas.
  std::vector<Destination> parts() const;
  // Whether this names everything that `other` names. Neither is composite.
  bool covers(const Destination& other) const;

  friend bool operator==(const Destination&, const Destination&) = default;

  Kind kind = Kind::queue;
  std::string name;
};

}  // namespace caravan::broker
