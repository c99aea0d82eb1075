// Layers: clients
#include <cstdlib>

#include "caravan/error.h"
#include "clients/cql/codec.h"

// A type, and then a cell of it. Whatever can be written back must read as the same JSON.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  binary::BigReader in({data, size});
  cql::Type type;
  Bytes json;
  std::string cell;
  try {
    type = cql::Type::read(in);
    // The same bytes serve as a user's text for that type.
    if (in.get<uint8_t>() % 2 == 0) {
      cql::encode(cell, type, in.rest());
    } else {
      cql::encode(cell, type, Value::from_json(cql::decode(type, Bytes(in.rest())).to_json()));
    }
    json = cql::decode(type, Bytes(cell)).to_json();
    cell.clear();
    cql::encode(cell, type, Value::from_json(json));
  } catch (const Error&) {
    return 0;
  }
  if (cql::decode(type, Bytes(cell)).to_json() != json) std::abort();
  return 0;
}
