#pragma once

#include "cdc/change.h"

// Changes as text.
namespace caravan::cdc {

// One object, in which an untouched column is absent and a deleted one is null.
void write_json(std::string& out, const Change& change);
// A delta in Debezium's envelope, with the images that its batch holds.
void write_debezium(std::string& out, const Change& change, Batch batch);
// A box for a terminal.
void write_box(std::string& out, const Change& change);

// The same for a row of a snapshot, whose key columns come first.
void write_json(std::string& out, const BaseTable& table, const Map& row, int64_t time);
void write_debezium(std::string& out, const BaseTable& table, const Map& row, int64_t time);

// What an image holds for a column, as the base table would give it.
Value image_value(const Change& image, const Field& field);
// `value` with each map in it as a list of {key, value}.
Value with_pairs(const cql::Type& type, const Value& value);
// "FROZEN<MAP<TIMEUUID, INT>>".
std::string log_type_name(const cql::Type& type);

}  // namespace caravan::cdc
