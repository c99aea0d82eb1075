#include "engine/catalog.h"

namespace caravan {

// Each is defined in the file of its name.
void add_aggregate(Catalog& catalog);
void add_aggregation_strategies(Catalog& catalog);
void add_choice(Catalog& catalog);
void add_control(Catalog& catalog);
void add_convert(Catalog& catalog);
void add_do_try(Catalog& catalog);
void add_idempotent_consumer(Catalog& catalog);
void add_log(Catalog& catalog);
void add_marshal(Catalog& catalog);
void add_multicast(Catalog& catalog);
void add_process(Catalog& catalog);
void add_remove(Catalog& catalog);
void add_set(Catalog& catalog);
void add_split(Catalog& catalog);
void add_to(Catalog& catalog);
void add_wire_tap(Catalog& catalog);

void add_patterns(Catalog& catalog) {
  add_aggregate(catalog);
  add_aggregation_strategies(catalog);
  add_choice(catalog);
  add_control(catalog);
  add_convert(catalog);
  add_do_try(catalog);
  add_idempotent_consumer(catalog);
  add_log(catalog);
  add_marshal(catalog);
  add_multicast(catalog);
  add_process(catalog);
  add_remove(catalog);
  add_set(catalog);
  add_split(catalog);
  add_to(catalog);
  add_wire_tap(catalog);
}

}  // namespace caravan
