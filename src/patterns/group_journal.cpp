#include "patterns/group_journal.h"

#include "base/binary.h"
#include "base/error.h"

namespace caravan {
namespace {

constexpr uint8_t format_version = 1;

GroupJournal::Record decode(std::string_view stored) {
  binary::LittleReader in(stored);
  if (const auto version = in.get<uint8_t>(); version != format_version) {
    throw error(Code::corrupt, "a stored group has format {}, which this version cannot read",
                version);
  }
  GroupJournal::Record record{Bytes(in.sized<uint32_t>()), in.get<uint64_t>()};
  record.message.body = binary::read_value(in);
  for (Map* map :
       {&record.message.headers, &record.message.properties, &record.message.variables}) {
    map->set_all(binary::read_value(in).to_map());
  }
  return record;
}

}  // namespace

std::string GroupJournal::key_of(uint64_t group, uint64_t record) const {
  std::string key = prefix_;
  binary::BigWriter out(key);
  out.put<uint64_t>(group);
  out.put<uint64_t>(record);
  return key;
}

void GroupJournal::append(Changes& changes, Extent& extent, const Record& record) const {
  std::string stored;
  binary::LittleWriter out(stored);
  out.put<uint8_t>(format_version);
  out.sized<uint32_t>(record.key);
  out.put<uint64_t>(record.merged);
  binary::write_value(out, record.message.body);
  for (const Map* map :
       {&record.message.headers, &record.message.properties, &record.message.variables}) {
    binary::write_value(out, *map);
  }
  changes.push_back({key_of(extent.group, extent.end++), std::move(stored)});
}

void GroupJournal::erase(Changes& changes, Extent& extent) const {
  while (extent.first < extent.end)
    changes.push_back({key_of(extent.group, extent.first++), std::nullopt});
}

Task<> GroupJournal::read(std::function<void(const Extent&, Record)> take) {
  for (std::string after;;) {
    const auto page = co_await store_.scan(prefix_, after, 1000);
    if (page.empty()) co_return;
    for (const auto& [key, stored] : page) {
      binary::BigReader in(std::string_view(key).substr(prefix_.size()));
      last_group_ = in.get<uint64_t>();
      const auto record = in.get<uint64_t>();
      take({last_group_, record, record + 1}, decode(stored));
    }
    after = page.back().first;
  }
}

}  // namespace caravan
