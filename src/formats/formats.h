#pragma once

#include "engine/catalog.h"

namespace caravan {

void add_base64_format(Catalog& catalog);
void add_csv_format(Catalog& catalog);
void add_gzip_format(Catalog& catalog);
void add_json_format(Catalog& catalog);

}  // namespace caravan
