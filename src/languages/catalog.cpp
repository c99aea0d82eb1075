namespace caravan {

struct Catalog;

void add_languages(Catalog& /*catalog*/) {}

}  // namespace caravan
