// Layers: components

#include "clients/hazelcast/data.h"
#include "clients/hazelcast/message.h"
#include "components/hazelcast/envelope.h"

namespace {

using namespace caravan;
using namespace caravan::hazelcast;

template <class Function>
void attempt(Function function) {
  try {
    function();
  } catch (const Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const Bytes input(std::string_view(data, size));
  attempt([&] {
    Framer framer;
    if (framer.measure(input.view().substr(0, size / 2)) == 0) framer.measure(input);
  });
  attempt([&] { Message(input).failure(); });
  attempt([&] {
    Message message(input);
    message.next_list();
    message.next_or_null();
    message.skip_to_end();
    message.fixed_uuid();
  });
  attempt([&] { deserialize(unwrap_reliable(input)); });
  attempt([&] { deserialize(input); });
  attempt([&] {
    const auto message = from_item(Value::bytes(Bytes("HAZELCASTMQ-MESSAGE\n" + input.str())));
    const auto again = from_item(deserialize(Bytes(to_item(message.value()))));
    if (!(again.value().body == message->body) || !(Value(again->headers) == message->headers))
      std::abort();
  });
  return 0;
}
