#pragma once

#include <coroutine>

#include "base/waiting.h"

namespace caravan {

// A line that work joins in one order, and leaves in the same order however it finishes.
//
//   Turns::Ticket ticket(turns);
//   co_await work;    // In any order.
//   co_await ticket;  // Until all earlier tickets are destroyed.
//
// Awaiting the ticket first makes it a fair lock.
class Turns {
 public:
  class Ticket {
   public:
    explicit Ticket(Turns& turns) : turns_(turns), previous_(turns.last_) {
      (previous_ != nullptr ? previous_->next_ : turns_.first_) = this;
      turns_.last_ = this;
    }
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket() {
      (previous_ != nullptr ? previous_->next_ : turns_.first_) = next_;
      (next_ != nullptr ? next_->previous_ : turns_.last_) = previous_;
      if (previous_ == nullptr && next_ != nullptr && next_->waiting_) next_->waiter_.wake();
    }

    bool await_ready() const { return previous_ == nullptr; }
    void await_suspend(std::coroutine_handle<> handle) {
      waiter_.will_resume(handle);
      waiting_ = true;
    }
    void await_resume() { waiting_ = false; }

   private:
    Turns& turns_;
    Ticket* previous_;
    Ticket* next_ = nullptr;
    bool waiting_ = false;
    Waiter waiter_;
  };

  bool empty() const { return first_ == nullptr; }

 private:
  Ticket* first_ = nullptr;
  Ticket* last_ = nullptr;
};

}  // namespace caravan
