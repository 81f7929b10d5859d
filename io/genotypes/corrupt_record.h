#pragma once

#include "support/error.h"

namespace composcan::io {

// Thrown by a record's parser with the cause alone. The reader that knows the file and the place adds them.
class CorruptRecord : public Error {
 public:
  using Error::Error;
};

// The same for a record that may be sound, but that we cannot hold.
class RecordPastLimit : public Error {
 public:
  using Error::Error;
};

}  // namespace composcan::io
