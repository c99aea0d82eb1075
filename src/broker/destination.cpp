#include "broker/destination.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace caravan::broker {
namespace {

constexpr std::array<std::string_view, 4> prefixes = {"queue://", "topic://", "temp-queue://",
                                                      "temp-topic://"};

class Segments {
 public:
  explicit Segments(std::string_view name) : rest_(name) {}
  bool done() const { return done_; }
  std::string_view next() {
    const size_t dot = rest_.find('.');
    const std::string_view segment = rest_.substr(0, dot);
    done_ = dot == std::string_view::npos;
    rest_.remove_prefix(done_ ? rest_.size() : dot + 1);
    return segment;
  }

 private:
  std::string_view rest_;
  bool done_ = false;
};

}  // namespace

Destination Destination::parse(std::string_view text, Kind usual) {
  for (size_t i = 0; i < prefixes.size(); ++i) {
    if (text.starts_with(prefixes[i])) {
      return {static_cast<Kind>(i), std::string(text.substr(prefixes[i].size()))};
    }
  }
  return {usual, std::string(text)};
}

std::string Destination::str() const {
  return std::string(prefixes[static_cast<size_t>(kind)]) + name;
}

bool Destination::has_wildcard() const {
  for (Segments segments(name); !segments.done();) {
    const std::string_view segment = segments.next();
    if (segment == "*" || segment == ">") return true;
  }
  return false;
}

std::vector<Destination> Destination::parts() const {
  if (!is_composite()) return {*this};
  std::vector<Destination> found;
  for (const std::string_view text : split(name, ',')) {
    Destination part = parse(trim(text), kind);
    if (!part.empty() && std::ranges::count(found, part) == 0) found.push_back(std::move(part));
  }
  return found;
}

bool Destination::covers(const Destination& other) const {
  if (kind != other.kind) return false;
  Segments mine(name);
  Segments theirs(other.name);
  while (!mine.done()) {
    const std::string_view wanted = mine.next();
    if (wanted == ">") return true;
    if (theirs.done()) return false;
    const std::string_view found = theirs.next();
    if (found == ">" || (wanted != "*" && wanted != found)) return false;
  }
  return theirs.done();
}

}  // namespace caravan::broker
