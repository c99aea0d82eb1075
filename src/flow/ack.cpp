#include "flow/ack.h"

namespace caravan {

void Ack::release(Outcome outcome, const Error* error) {
  State* state = std::exchange(state_, nullptr);
  if (error != nullptr && (outcome > state->worst || !state->error)) {
    state->error = std::make_unique<Error>(*error);
  }
  state->worst = std::max(state->worst, outcome);
  if (--state->shares > 0) return;
  const std::unique_ptr<State> last(state);
  last->callback(last->worst, last->error.get());
}

}  // namespace caravan
