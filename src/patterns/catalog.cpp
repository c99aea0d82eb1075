#include "engine/catalog.h"

namespace caravan {

// Each is defined in the file of its name.
void add_aggregate(Catalog& catalog);
void add_aggregation_strategies(Catalog& catalog);
void add_choice(Catalog& catalog);
void add_circuit_breaker(Catalog& catalog);
void add_claim_check(Catalog& catalog);
void add_control(Catalog& catalog);
void add_convert(Catalog& catalog);
void add_do_try(Catalog& catalog);
void add_idempotent_consumer(Catalog& catalog);
void add_load_balance(Catalog& catalog);
void add_log(Catalog& catalog);
void add_loop(Catalog& catalog);
void add_marshal(Catalog& catalog);
void add_multicast(Catalog& catalog);
void add_on_completion(Catalog& catalog);
void add_ordering(Catalog& catalog);
void add_process(Catalog& catalog);
void add_recipients(Catalog& catalog);
void add_remove(Catalog& catalog);
void add_set(Catalog& catalog);
void add_split(Catalog& catalog);
void add_throttle(Catalog& catalog);
void add_to(Catalog& catalog);
void add_validate(Catalog& catalog);
void add_wire_tap(Catalog& catalog);

void add_patterns(Catalog& catalog) {
  add_aggregate(catalog);
  add_aggregation_strategies(catalog);
  add_choice(catalog);
  add_circuit_breaker(catalog);
  add_claim_check(catalog);
  add_control(catalog);
  add_convert(catalog);
  add_do_try(catalog);
  add_idempotent_consumer(catalog);
  add_load_balance(catalog);
  add_log(catalog);
  add_loop(catalog);
  add_marshal(catalog);
  add_multicast(catalog);
  add_on_completion(catalog);
  add_ordering(catalog);
  add_process(catalog);
  add_recipients(catalog);
  add_remove(catalog);
  add_set(catalog);
  add_split(catalog);
  add_throttle(catalog);
  add_to(catalog);
  add_validate(catalog);
  add_wire_tap(catalog);
}

}  // namespace caravan
