#include "engine/catalog.h"

namespace caravan {

// Each is defined in the folder of its name.
void add_bean_component(Catalog& catalog);
void add_cassandra_component(Catalog& catalog);
void add_cron_component(Catalog& catalog);
void add_cdc_component(Catalog& catalog);
void add_direct_component(Catalog& catalog);
void add_file_component(Catalog& catalog);
void add_hazelcast_component(Catalog& catalog);
void add_http_component(Catalog& catalog);
void add_jms_component(Catalog& catalog);
void add_log_component(Catalog& catalog);
void add_mock_component(Catalog& catalog);
void add_search_components(Catalog& catalog);
void add_seda_component(Catalog& catalog);
void add_stream_component(Catalog& catalog);
void add_timer_component(Catalog& catalog);

void add_components(Catalog& catalog) {
  add_bean_component(catalog);
  add_cassandra_component(catalog);
  add_cron_component(catalog);
  add_cdc_component(catalog);
  add_direct_component(catalog);
  add_file_component(catalog);
  add_hazelcast_component(catalog);
  add_http_component(catalog);
  add_jms_component(catalog);
  add_log_component(catalog);
  add_mock_component(catalog);
  add_search_components(catalog);
  add_seda_component(catalog);
  add_stream_component(catalog);
  add_timer_component(catalog);
}

}  // namespace caravan
