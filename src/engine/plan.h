#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "caravan/error.h"

namespace caravan {

// Whether exchanges may overlap in some steps. Decided when all routes are loaded.
struct Overlap {
  bool allowed() const { return obstacle.empty(); }
  std::string obstacle;  // Why not.
  Location location;
};

// What a step does, as far as that matters for overlap.
struct Plan {
  Plan& add(std::string child_name, Location child_location);

  std::string name;
  Location location;
  std::vector<std::string> uses;  // Endpoints and state that must see exchanges in source order.
  std::string calls;              // The endpoint, such as "direct:a", whose route runs inside this.
  std::string obstacle;           // Why exchanges can never overlap around it.
  bool waits = false;
  bool branches = false;             // Only one of the children runs.
  bool detached = false;             // The children run later, in a window of their own.
  std::shared_ptr<Overlap> overlap;  // Set to have it decided for the children.
  std::list<Plan> children;
};

// Decides every Overlap within `plan`. `callees` are the plans of routes by their endpoint.
void decide_overlap(const Plan& plan, const std::map<std::string, const Plan*>& callees);

}  // namespace caravan
