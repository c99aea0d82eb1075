#pragma once

#include "clients/cql/statement.h"

namespace caravan::cassandra {

// Binds a body: a list by position, a map by name, and anything else as the one value. A variable
// that a map lacks is left unset. Throws Code::bad_message.
cql::Statement bind_body(const cql::PreparedPtr& prepared, const Value& body);

}  // namespace caravan::cassandra
