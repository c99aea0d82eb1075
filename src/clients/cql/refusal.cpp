#include "clients/cql/refusal.h"

#include <algorithm>

#include "base/binary.h"
#include "base/text.h"

namespace caravan::cql {
namespace {

using Retry = Refusal::Retry;

// Routes catch these errors by the names that the Java driver gives them.
const std::string package = "com.datastax.oss.driver.api.core.";

struct Meaning {
  int32_t number;
  Code code;
  Retry retry;
  std::string_view java_class;
};

constexpr Meaning meanings[] = {
    {0x0000, Code::bad_message, Retry::if_idempotent, "servererrors.ServerError"},
    {0x000A, Code::bad_message, Retry::never, "servererrors.ProtocolError"},
    {0x0100, Code::denied, Retry::never, "auth.AuthenticationException"},
    {0x1000, Code::unavailable, Retry::always, "servererrors.UnavailableException"},
    {0x1001, Code::unavailable, Retry::if_idempotent, "servererrors.OverloadedException"},
    {0x1002, Code::unavailable, Retry::always, "servererrors.BootstrappingException"},
    {0x1003, Code::unavailable, Retry::if_idempotent, "servererrors.TruncateException"},
    {0x1100, Code::unavailable, Retry::if_idempotent, "servererrors.WriteTimeoutException"},
    {0x1200, Code::unavailable, Retry::if_idempotent, "servererrors.ReadTimeoutException"},
    {0x1300, Code::bad_message, Retry::never, "servererrors.ReadFailureException"},
    {0x1400, Code::bad_message, Retry::never, "servererrors.FunctionFailureException"},
    {0x1500, Code::unavailable, Retry::if_idempotent, "servererrors.WriteFailureException"},
    {0x2000, Code::bad_message, Retry::never, "servererrors.SyntaxError"},
    {0x2100, Code::denied, Retry::never, "servererrors.UnauthorizedException"},
    {0x2200, Code::bad_message, Retry::never, "servererrors.InvalidQueryException"},
    {0x2300, Code::bad_message, Retry::never, "servererrors.InvalidConfigurationInQueryException"},
    {0x2400, Code::bad_message, Retry::never, "servererrors.AlreadyExistsException"},
    {0x2500, Code::unavailable, Retry::after_prepare, "servererrors.ServerError"},
};

}  // namespace

Refusal Refusal::read(std::string_view body) {
  binary::BigReader in(body);
  const auto* meaning = std::ranges::find(meanings, in.get<int32_t>(), &Meaning::number);
  if (meaning == std::end(meanings)) meaning = meanings;
  const Error error(meaning->code, printable(in.sized<uint16_t>(), 1000));
  Refusal refusal{meaning->retry, error.as(package + std::string(meaning->java_class))};
  if (refusal.retry == Retry::after_prepare) refusal.statement_id = in.sized<uint16_t>();
  return refusal;
}

Error timed_out(std::string message) {
  return Error(Code::unavailable, std::move(message)).as(package + "DriverTimeoutException");
}

bool is_read_failure(const Error& error) {
  return error.java_class().ends_with(".ReadFailureException");
}

bool is_read_timeout(const Error& error) {
  const std::string name = error.java_class();
  return name.ends_with(".ReadTimeoutException") || name.ends_with(".DriverTimeoutException");
}

}  // namespace caravan::cql
