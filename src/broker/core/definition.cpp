#include "broker/core/definition.h"

#include "broker/message.h"

namespace caravan::broker {
namespace {

constexpr std::array texts = {&Definition::client_id, &Definition::name, &Definition::selector,
                              &Definition::work};

}  // namespace

std::string Definition::encode() const {
  std::string stored;
  binary::LittleWriter out(stored);
  out.put<char>(kind);
  write_destination(out, destination);
  out.put<uint8_t>(selector_converts_text);
  out.put<uint8_t>(no_local);
  for (const auto text : texts) out.sized<uint32_t>(this->*text);
  return stored;
}

Definition Definition::decode(std::string_view stored) {
  binary::LittleReader in(stored);
  Definition definition{static_cast<Kind>(in.get<char>()), read_destination(in)};
  definition.selector_converts_text = in.get<uint8_t>() != 0;
  definition.no_local = in.get<uint8_t>() != 0;
  for (const auto text : texts) definition.*text = in.sized<uint32_t>();
  return definition;
}

}  // namespace caravan::broker
