#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "caravan/error.h"

namespace caravan::cql {

// An ERROR frame, and what it means for trying again.
struct Refusal {
  enum class Retry : uint8_t {
    never,          // The statement's own fault.
    always,         // Nothing was applied.
    if_idempotent,  // It may have been applied.
    after_prepare,  // This node does not know `statement_id`.
  };

  // Throws Code::corrupt.
  static Refusal read(std::string_view body);

  Retry retry = Retry::never;
  Error error;
  std::string statement_id;
};

// No answer came in time.
Error timed_out(std::string message);

// Whether a read may succeed if it covers less: it met too many tombstones, or it took too long.
bool is_read_failure(const Error& error);
bool is_read_timeout(const Error& error);

}  // namespace caravan::cql
