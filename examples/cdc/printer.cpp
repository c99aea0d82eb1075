// Prints the changes of a table, until Ctrl-C or the given time:
//   example-cdc-printer SOURCE KEYSPACE TABLE [UNTIL [METADATA_KEYSPACE]]

#include <caravan/cdc.h>

#include <cstdio>
#include <string>

namespace cdc = caravan::cdc;

static void print_change(const cdc::RawChange& change) {
  const cdc::ChangeId id = change.id();
  std::string line = id.stream_id.to_string() + " " + id.change_time.uuid + " ";
  line += cdc::name_of(change.operation_type());
  for (const cdc::ColumnDefinition& column : change.schema().non_cdc_columns) {
    const cdc::Cell cell = change.cell(column.name);
    if (change.is_deleted(column.name)) line += " " + column.name + " deleted";
    if (!cell.is_null()) line += " " + column.name + "=" + cell.value().to_json().str();
  }
  std::puts(line.c_str());
  std::fflush(stdout);
}

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::fprintf(stderr, "usage: %s SOURCE KEYSPACE TABLE [UNTIL [METADATA_KEYSPACE]]\n", argv[0]);
    return 2;
  }
  cdc::Consumer consumer = cdc::Consumer::builder()
                               .add_contact_point(argv[1])
                               .add_table({argv[2], argv[3]})
                               .until(argc > 4 ? argv[4] : "")
                               .with_metadata_keyspace(argc > 5 ? argv[5] : "")
                               .with_workers_count(2)
                               .with_consumer([](const cdc::RawChange& change) {
                                 print_change(change);
                                 return std::future<void>();  // Or one that is ready later.
                               })
                               .build();
  consumer.start();
  consumer.wait();
} catch (const caravan::Error& failure) {
  std::fprintf(stderr, "%s\n", failure.describe().c_str());
  return 1;
}
