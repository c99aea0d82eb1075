#pragma once

#include "cdc/change.h"

// How rows appear in a search index.
namespace caravan::cdc {

// Holds the id of a document's partition. Scylla keeps names that begin so for itself.
constexpr std::string_view partition_field = "cdc$partition";

// The `properties` of a mapping for the table's documents.
Map properties_of(const BaseTable& table);
// The first `columns` of a row, whose key comes first.
Bytes document_of(const BaseTable& table, const cql::Result& rows, size_t row, size_t columns);
// The key that a document carries; none if it has no such key.
std::optional<std::string> key_in(const BaseTable& table, const Bytes& document);
// The part of a key that names its partition.
std::string_view partition_of(const BaseTable& table, std::string_view key);
// False for the key of a partition that has only static columns, which has no document.
bool names_row(const BaseTable& table, std::string_view key);

}  // namespace caravan::cdc
