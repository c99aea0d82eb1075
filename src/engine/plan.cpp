#include "engine/plan.h"

#include <algorithm>

namespace caravan {
namespace {

// Follows every path through some steps, looking for a reason why overlap could show.
//
// Each waiting step releases exchanges in entry order, so an endpoint used at one point sees source
// order. So does one used at several points that are all reached before any wait.
class Survey {
 public:
  Survey(Overlap& verdict, const std::map<std::string, const Plan*>& callees)
      : verdict_(verdict), callees_(callees) {}

  // Returns whether an exchange may have waited by the end of the children.
  bool visit_children(const Plan& plan, bool waited) {
    bool after = waited;
    for (const Plan& child : plan.children)
      after = visit(child, plan.branches ? waited : after) || after;
    return after;
  }

 private:
  bool visit(const Plan& plan, bool waited) {
    if (!verdict_.allowed()) return true;
    if (!plan.obstacle.empty()) object(plan, plan.obstacle);
    for (const std::string& used : plan.uses) {
      const auto [earlier, first] = waited_before_.emplace(used, waited);
      if (!first && (waited || earlier->second))
        object(plan, "it uses " + used + " at more than one point");
    }
    if (const auto callee = callees_.find(plan.calls); callee != callees_.end()) {
      if (std::ranges::find(calling_, callee->second) != calling_.end()) {
        object(plan, plan.calls + " calls itself");
        return true;
      }
      calling_.push_back(callee->second);
      waited = visit_children(*callee->second, waited);
      calling_.pop_back();
    }
    if (!plan.detached) waited = visit_children(plan, waited);
    return waited || plan.waits;
  }

  void object(const Plan& plan, std::string obstacle) {
    if (verdict_.allowed()) verdict_ = {std::move(obstacle), plan.location};
  }

  Overlap& verdict_;
  const std::map<std::string, const Plan*>& callees_;
  std::map<std::string, bool> waited_before_;
  std::vector<const Plan*> calling_;
};

}  // namespace

Plan& Plan::add(std::string child_name, Location child_location) {
  return children.emplace_back(
      Plan{.name = std::move(child_name), .location = std::move(child_location)});
}

void decide_overlap(const Plan& plan, const std::map<std::string, const Plan*>& callees) {
  if (plan.overlap) Survey(*plan.overlap, callees).visit_children(plan, false);
  for (const Plan& child : plan.children) decide_overlap(child, callees);
}

}  // namespace caravan
