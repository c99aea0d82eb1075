#pragma once

#include <memory>

#include "engine/compiler.h"

namespace caravan {

// Builds a route's error handling from its `errorHandler` node, which may be null, and its
// `onException` nodes. Null means noErrorHandler.
std::shared_ptr<const ErrorHandler> build_error_handler(Compiler& compiler, const Node* handler,
                                                        const Nodes& clauses);

}  // namespace caravan
