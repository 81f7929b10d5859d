#include "support/log.h"

namespace composcan {

std::vector<std::string> Log::notes() const {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

void Log::add(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (echo_ != nullptr) *echo_ << line + '\n';
  if (whole_ != nullptr) whole_->add(line);
  notes_.push_back(std::move(line));
}

}  // namespace composcan
