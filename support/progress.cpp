#include "support/progress.h"

#include <cmath>
#include <iostream>

#include <fmt/core.h>
#include <unistd.h>

namespace composcan {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string label) : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (terminal_ && shown_at_ > 0) std::cerr << kClearLine;
}

void Progress::advance(std::uint64_t variants, double share) {
  const std::scoped_lock lock(mutex_);
  const double now = seconds();
  variants_ += variants;
  if (first_share_ < 0) {
    first_share_ = share;
    first_seconds_ = now;
  }
  // In a log, lines come ever more seldom.
  if (now - shown_at_ < (terminal_ ? 0.25 : 2 + shown_at_ / 4)) return;
  shown_at_ = now;
  std::string line =
      fmt::format("{}: {} variants, {:.0f} a second", label_, variants_, static_cast<double>(variants_) / now);
  if (share > first_share_) {
    const long left = std::lround((1 - share) * (now - first_seconds_) / (share - first_share_));
    line += fmt::format(", {:.0f}% done, {}:{:02} left", 100 * share, left / 60, left % 60);
  }
  std::cerr << (terminal_ ? kClearLine + line : line + '\n');
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace composcan
