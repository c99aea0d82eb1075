#pragma once

#include <any>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/inlet.h"
#include "engine/plan.h"
#include "flow/turns.h"
#include "model/problems.h"
#include "model/properties.h"

namespace caravan {

// A route as built. Fixtures, and endpoints made at run time, each count as one without a source.
struct Route {
  // The route that stands for all those that share state with this one.
  Route& group() { return joined == nullptr ? *this : joined->group(); }

  std::string id;
  std::string source;  // Its URI, for messages.
  Plan plan;
  StepPtr steps;
  ConsumerPtr consumer;
  std::shared_ptr<Inlet> inlet;
  bool starts = true;
  std::vector<std::shared_ptr<Service>> services;
  std::vector<std::shared_ptr<Inlet>> inlets;
  Route* joined = nullptr;
  size_t lane = 0;
  bool made_late = false;
  bool ready = false;  // Of one made at run time: its services have started.
  Turns preparing;
  bool shares_state = false;  // It made something that other routes can find.
};

// All that was built from a set of route files.
struct Assembly {
  struct Bean {
    std::any object;
    std::shared_ptr<const Node> declaration;  // Until it is built.
    bool building = false;
  };
  struct Shared {
    std::shared_ptr<void> object;
    Route* owner;
  };

  Assembly(const Catalog& catalog, Runtime& runtime) : catalog(catalog), runtime(runtime) {}

  // Builds every route of `documents`, each a node whose children are routes, beans and handlers.
  // When only `checking` under `--stub all`, what merely configures connections is not judged.
  void load(std::vector<Node> documents, bool checking);

  const Catalog& catalog;
  Runtime& runtime;
  Properties properties;
  Problems problems;
  std::map<std::string, Bean, std::less<>> beans;
  std::map<std::string, Shared> shared;
  std::list<Route> routes;
  std::map<std::string, const Plan*> callees;
  std::vector<std::function<void()>> checks;
};

}  // namespace caravan
