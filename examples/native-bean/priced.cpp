// The whole `caravan` command, plus a bean of this program's own:
//
//   echo '{"item":"rope","count":3,"cents":1275}' | priced run priced.yaml

#include <caravan/caravan.h>

int main(int argc, char** argv) {
  caravan::Registry registry;
  registry.processor("addTotal", [](caravan::Exchange& exchange) {
    caravan::Map order = exchange.body.to_map();
    order.set("total", order["count"].to_integer() * order["cents"].to_integer());
    exchange.body = order;
  });
  return caravan::command_main(argc, argv, registry);
}
