// Layers: clients
#include "clients/cql/frame.h"
#include "clients/cql/refusal.h"
#include "clients/cql/result.h"

// What a server sends: frames, and each kind of body in them.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  std::string_view input(data, size);
  try {
    while (const auto reply = cql::take_reply(input)) {
      if (reply->opcode == cql::Opcode::error) {
        cql::Refusal::read(reply->body);
      } else if (reply->opcode == cql::Opcode::result) {
        const cql::Result result(reply->body);
        for (size_t row = 0; row < result.size(); ++row) result.row(row);
      } else {
        cql::Signature::read(reply->body);
      }
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
