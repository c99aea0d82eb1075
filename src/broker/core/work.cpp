#include "broker/core/work.h"

namespace caravan::broker {

std::string Work::encode(Ledger& ledger) const {
  std::string stored;
  binary::LittleWriter out(stored);
  out.put<uint32_t>(sends.size());
  for (const Message& message : sends) {
    const size_t start = out.position();
    out.put<uint32_t>(0);
    write_head(out, message);
    out.bytes(message.body);
    out.patch<uint32_t>(start, out.position() - start - sizeof(uint32_t));
  }
  for (const Acknowledgement& ack : acks) {
    const Entry* entry = ledger.find(ack.ref).second;
    if (entry == nullptr || !entry->durable) continue;
    out.put<uint64_t>(ack.ref.shelf);
    out.put<uint64_t>(ack.ref.sequence);
  }
  return stored;
}

Work Work::decode(std::string_view stored) {
  binary::LittleReader in(stored);
  Work work;
  for (auto count = in.get<uint32_t>(); count > 0; --count) {
    work.sends.push_back(read_message(Bytes(in.sized<uint32_t>())));
  }
  while (!in.done()) work.acks.push_back({{in.get<uint64_t>(), in.get<uint64_t>()}});
  return work;
}

}  // namespace caravan::broker
