#pragma once

#include <functional>
#include <vector>

#include "dsl/route_files.h"

// Much of Camel's DSL is a way to write routes. Each of these rewrites one such form into plain
// routes, so that the engine need not know it. Placeholders are not yet resolved.
namespace caravan {

// Applies all of the below, in their order, to a copy of the documents.
std::vector<Node> expand(const RouteFiles& files, const Properties& properties,
                         const std::vector<std::string>& stubs, Problems& problems);

void expand_rest(std::vector<Node>& documents, Problems& problems);
// Route templates, and Kamelets, which are templates behind an endpoint. With `stubs_missing`, a
// Kamelet that is not found stays an endpoint, to be stubbed.
void expand_templates(std::vector<Node>& documents, const Properties& properties,
                      bool stubs_missing, Problems& problems);
// Route configurations, interceptors and onCompletion.
void expand_cross_cutting(std::vector<Node>& documents, Problems& problems);

// Removes the children called `name` from every document, and gives them.
std::vector<Node> take_all(std::vector<Node>& documents, std::string_view name);
// Whether `node` is a step, and no option of the step that holds it.
bool is_step(const Node& node);
Node make_step(std::string name, const Location& location, std::string text = "");
// The URI of a `from` or `to`, wherever it is written.
std::string uri_of(const Node& endpoint);

// The Kamelets that need no file.
std::string_view built_in_kamelets();

}  // namespace caravan
