namespace caravan {

struct Catalog;

void add_formats(Catalog& /*catalog*/) {}

}  // namespace caravan
