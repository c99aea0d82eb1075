#include "clients/search/document.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/json.h"
#include "base/random.h"
#include "base/text.h"

namespace caravan::search {
namespace {

// Finds where JSON values begin and end, without changing or checking what is inside them.
// Value::from_json would drop a source's white space, and read a page several times over.
class Scanner {
 public:
  explicit Scanner(const Bytes& json) : json_(json), at_(json.data()), end_(at_ + json.size()) {}

  // `visit` gets each name, and must take the value.
  template <class Visit>
  void members(Visit visit) {
    each('{', '}', [&] {
      const Bytes name = text();
      expect(':');
      visit(name.view());
    });
  }
  template <class Visit>
  void each(char open, char close, Visit visit) {
    expect(open);
    if (take(close)) return;
    do {
      visit();
    } while (take(','));
    expect(close);
  }

  Bytes raw() {
    const char first = peek();
    const char* start = at_;
    if (first != '{' && first != '[' && first != '"') {
      while (at_ != end_ && *at_ != ',' && *at_ != '}' && *at_ != ']' && !is_space(*at_)) ++at_;
      return json_.slice({start, at_});
    }
    size_t depth = 0;
    do {
      if (at_ == end_) fail();
      const char c = *at_++;
      if (c == '"') skip_rest_of_string();
      if (c == '{' || c == '[') ++depth;
      if (c == '}' || c == ']') --depth;
    } while (depth > 0);
    return json_.slice({start, at_});
  }

  // A string's content, or a number's digits.
  Bytes text() {
    const Bytes value = raw();
    if (value.view().starts_with('"') && value.view().find('\\') == std::string_view::npos)
      return value.slice(1, value.size() - 2);
    return Value::from_json(value).to_bytes();
  }

 private:
  [[noreturn]] void fail() const {
    throw error(Code::corrupt, "unexpected JSON near '{}'", printable({at_, end_}, 40));
  }
  char peek() {
    while (at_ != end_ && is_space(*at_)) ++at_;
    if (at_ == end_) fail();
    return *at_;
  }
  bool take(char c) { return peek() == c && ++at_ != nullptr; }
  void expect(char c) {
    if (!take(c)) fail();
  }
  void skip_rest_of_string() {
    for (;;) {
      const auto* quote = static_cast<const char*>(std::memchr(at_, '"', end_ - at_));
      if (quote == nullptr) fail();
      const char* run = quote;
      while (run[-1] == '\\') --run;
      at_ = quote + 1;
      if ((quote - run) % 2 == 0) return;
    }
  }

  const Bytes& json_;
  const char* at_;
  const char* end_;
};

Hit scan_hit(Scanner& scanner) {
  Hit hit;
  scanner.members([&](std::string_view name) {
    if (name == "_index") {
      hit.index = scanner.text();
    } else if (name == "_id") {
      hit.id = scanner.text();
    } else if (name == "_routing") {
      hit.routing = scanner.text();
    } else if (Bytes value = scanner.raw(); name == "_source") {
      hit.source = std::move(value);
    } else if (name == "sort") {
      hit.sort = std::move(value);
    }
  });
  return hit;
}

}  // namespace

Hit parse_hit(const Bytes& json) {
  Scanner scanner(json);
  return scan_hit(scanner);
}

Value parse_page(const Bytes& json, std::vector<Hit>& hits) {
  Scanner scanner(json);
  Map rest;
  const auto keep = [&](std::string_view name) { rest.set(name, Value::from_json(scanner.raw())); };
  scanner.members([&](std::string_view name) {
    if (name != "hits") return keep(name);
    scanner.members([&](std::string_view inner) {
      if (inner != "hits") return keep(inner);
      scanner.each('[', ']', [&] { hits.push_back(scan_hit(scanner)); });
    });
  });
  return rest.compact();
}

Bytes object_text(const Value& body) {
  if (body.is_map()) return body.to_json();
  const bool is_json =
      body.is_text() || body.kind() == Value::Kind::bytes || body.stream() != nullptr;
  if (!is_json)
    throw error(Code::bad_message, "expected JSON text or a map, not {}", body.kind_name());
  Bytes text = body.to_bytes();
  if (text.view().starts_with("\xEF\xBB\xBF")) text = text.slice(3);
  json::validate(text);
  text = text.slice(trim(text));
  if (!text.view().starts_with('{'))
    throw error(Code::bad_message, "expected a JSON object, not '{}'", printable(text, 40));
  return text;
}

Value parse_query(std::string_view json) {
  try {
    const Value query = Value::from_json(object_text(json));
    return query.to_map().size() == 1 && query["query"].is_map() ? query["query"] : query;
  } catch (const Error& failure) {
    throw Error(Code::bad_config, failure.message()).during("the query");
  }
}

// In valid JSON a line break can only be white space.
void append_on_one_line(std::string& out, std::string_view json) {
  const size_t start = out.size();
  out += json;
  if (json.find('\n') == std::string_view::npos) return;
  std::replace_if(
      out.data() + start, out.data() + out.size(), [](char c) { return c == '\n' || c == '\r'; },
      ' ');
}

// Twenty characters of URL-safe base64, as the server's own ids are: it stores those in 15 bytes.
IdMaker::IdMaker() : prefix_(to_base64(random_bytes(9))) {
  std::ranges::replace(prefix_, '+', '-');
  std::ranges::replace(prefix_, '/', '_');
}

Bytes IdMaker::id(uint64_t number) const {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  char* data = nullptr;
  Bytes id = Bytes::allocate(prefix_.size() + 8, data);
  data = std::ranges::copy(prefix_, data).out;
  for (int shift = 42; shift >= 0; shift -= 6) *data++ = digits[(number >> shift) & 63];
  return id;
}

}  // namespace caravan::search
