#include "engine/compiler.h"
#include "formats/formats.h"

namespace caravan {
namespace {

class CustomDefinition final : public FormatDefinition {
 public:
  void describe(OptionTable& table) override {
    table.add("ref", reference_, "The format's name in the registry.").shorthand().required();
  }
  std::shared_ptr<DataFormat> build(Compiler& compiler) override {
    return compiler.bean<DataFormat>(reference_, "a data format");
  }

 private:
  std::string reference_;
};

}  // namespace

void add_formats(Catalog& catalog) {
  add_base64_format(catalog);
  add_csv_format(catalog);
  add_gzip_format(catalog);
  add_json_format(catalog);
  catalog.formats.add<CustomDefinition>("custom", "A format from the registry.");
}

}  // namespace caravan
