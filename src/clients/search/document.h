#pragma once

#include <string>
#include <vector>

#include "caravan/value.h"

namespace caravan::search {

// A document with its place. All but the source may be empty.
struct Hit {
  Bytes index;
  Bytes id;
  Bytes routing;
  Bytes source;  // Exactly as it was stored, white space included.
  Bytes sort;    // JSON, for search_after.
};

// Takes apart an object with `_id`, `_source` and so on. Throws Code::corrupt.
Hit parse_hit(const Bytes& json);
// Takes the hits out of a search reply in one pass, and gives the rest of the reply, with the
// hits' `total` as a member of its own. Throws Code::corrupt.
Value parse_page(const Bytes& json, std::vector<Hit>& hits);

// The JSON of a map, or the same checked text. Throws Code::bad_message unless it is one object.
Bytes object_text(const Value& body);
// A user's query clause, with or without `query` around it. Throws Code::bad_config.
Value parse_query(std::string_view json);
// Appends valid JSON as one line, without an ending.
void append_on_one_line(std::string& out, std::string_view json);

// Ids for documents that have none. They are made before the first send, so that sending again
// cannot make a second document. One maker's ids ascend, which suits the server's term index.
class IdMaker {
 public:
  IdMaker();
  explicit IdMaker(std::string prefix) : prefix_(std::move(prefix)) {}

  const std::string& prefix() const { return prefix_; }
  Bytes id(uint64_t number) const;

 private:
  std::string prefix_;
};

}  // namespace caravan::search
